"""`explain`: one prediction, written out as a sum of terms. That sum is called its *working*.

explanation.py   the terms, as text and as a picture
dispatch.py      `explain` itself: it prepares the row, and picks the model's working
workings.py      neighbours, k-means, linear models, MLPs, SVMs and baselines
trees.py         one tree, with a term for each question
ensembles.py     forests and boosting, with a term for each feature
densities.py     models that use Bayes' rule
committees.py    models whose answer comes from other models
"""
