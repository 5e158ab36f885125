collect_ignore_glob = ["lesson_*.py"]  # scripts, which ../test_sklearn_courses.py runs
