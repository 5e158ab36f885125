"""Recurrent networks: read a sequence step by step, and carry a hidden state h along.

steps.py          one step of the RNN, the LSTM and the GRU: the equations, and their gradients
through_time.py   the loop over the steps, and backpropagation through time
layers.py         RNN, LSTM and GRU: whole sequences, several layers, both directions
cells.py          RNNCell, LSTMCell and GRUCell: one step, for a loop of your own
base.py           their parameters, and the checks on their input
"""
