"""Stochastic gradient descent (SGD): learning from one row at a time. Read in this order:

steps.py                        the algorithm: one step for each row
losses.py                       each loss, and its gradient
epochs.py                       the order of the rows, the learning rate, and when to stop
base.py                         the options
classifier.py, regressor.py     the estimators, and in perceptron.py the oldest of them
diagnosis.py                    noticing that a run has gone wrong
fast/                           the same steps, for many rows
"""
