"""Stochastic gradient descent: learning from one row at a time. Read in this order:

steps.py                        one step per row: the method itself
losses.py                       the slope that each loss gives a step
epochs.py                       the order of the rows, the learning rate, and when to stop
classifier.py, regressor.py     the estimators, and in base.py what they share
blocks.py                       the same steps, faster
diagnosis.py                    noticing that a run has gone wrong
"""
