"""`make audit`: testing the checks, with mutants of each answer and with other right answers."""
