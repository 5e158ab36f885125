"""What `python -m scratchml` can do: demo, run and compare.

demo.py          nine classifiers on one data set
lessons.py       finds scripts and notebooks, and reads them as cells
mapping.py       gives a student scratchml for `import torch`; startup/ does so in child processes
missing.py       tells a name that we lack from a typo
run.py           `run`
notebook.py      runs a notebook's cells in IPython
extension.py     `%load_ext scratchml`
compare.py       `compare`: the verdicts and the table
side.py          one lesson on one library, in a process of its own
differences.py   which printed lines disagree, and the known reasons
"""
