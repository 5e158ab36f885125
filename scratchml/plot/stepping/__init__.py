"""`steps`: an algorithm at work, one state after another.

layout.py      which states are shown, in a row or as an animation
listening.py   how the states are taken from the generator that `fit` runs
scenes.py      what is drawn of each algorithm's state
stage.py       the rows, and the model's predictions around them
animation.py   playing in a notebook, and saving a GIF
"""
