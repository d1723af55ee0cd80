"""One module for each kind of job, so that a job imports, and reruns for, only the code that it uses."""
