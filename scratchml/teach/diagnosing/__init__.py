"""`summary` and `diagnose`: run one batch through a copy of a network, and report on it.

recording.py           the forward and backward pass, with every operation written down
summarizing.py         `summary`: each layer's shape and parameters
diagnosis.py           `diagnose`: the table of layers, and which checks are run
findings.py            the checks for any network
sequence_findings.py   the checks for recurrent and attention layers
"""
