collect_ignore_glob = ["lesson_*.py"]  # scripts, which ../test_torch_courses.py runs
