"""scratchml beside scikit-learn and PyTorch. Run `python -m benchmarks --help`.

workload.py      what a workload is: a few lines, written once, that run on either library
estimators.py    workloads that fit or use an estimator; data.py and quality.py serve them
networks.py      workloads that train a network
specialists.py   the same jobs for FAISS, XGBoost, JAX and others, where they are installed
suites/          the lists of workloads
worker.py        times one side's calls, in that side's own process
measure.py       lets the sides take turns
machine.py       the hardware, the BLAS and its peak rate
report.py        Markdown tables; chart.py draws the README's picture
"""
