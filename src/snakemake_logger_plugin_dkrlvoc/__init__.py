"""A Snakemake logger that shows the progress of dkrlvoc by stage, then the answer, and one line for each error.

Snakemake finds it by this package's name, as `--logger dkrlvoc`. The whole record still goes to .snakemake/log/.
"""

import logging
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

# Where the output is a file, a line of progress cannot be overwritten, so there are few.
SECONDS_BETWEEN_LINES = 30
CLEAR_LINE = "\r\033[K"


def job_error(rule: str, logs: list[str]) -> str:
    texts = [Path(log).read_text(encoding="utf-8", errors="replace") for log in logs if Path(log).is_file()]
    said = [line for text in texts for line in text.splitlines() if line.startswith("Error: ")]
    unsaid = f"Error: a job of the rule {rule} ended without a message, as when it runs out of memory or time."
    return said[-1] if said else f"{unsaid} Add --details to see more."


class LogHandler(LogHandlerBase):
    has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    @property
    def writes_to_stream(self) -> bool:
        """If not, Snakemake shows its own record, which is what these options ask for."""
        return not (self.common_settings.dryrun or self.common_settings.verbose or self.common_settings.quiet)

    def __post_init__(self) -> None:
        self.started = self.last_line = time.monotonic()
        self.running = self.stopped = False
        self.stage_of_rule: dict[str, str] = {}
        self.rule_of_job: dict[int, str] = {}
        # Jobs, by rule.
        self.planned: Counter[str] = Counter()
        self.finished: Counter[str] = Counter()
        self.job_errors: set[str] = set()
        self.other_errors: list[str] = []

    def say(self, text: str, end: str = "\n") -> None:
        print(CLEAR_LINE * sys.stderr.isatty() + text, end=end, file=sys.stderr, flush=True)
        self.last_line = time.monotonic()

    def counts(self) -> dict[str, tuple[int, int]]:
        """The finished and the planned jobs of each stage that has any."""
        # A download adds jobs that could not be planned.
        planned = self.planned | Counter(self.rule_of_job.values())
        counts: dict[str, tuple[int, int]] = {}
        for rule, stage in self.stage_of_rule.items():
            done, total = counts.get(stage, (0, 0))
            counts[stage] = done + self.finished[rule], total + planned[rule]
        return {stage: count for stage, count in counts.items() if count[1]}

    def show_progress(self, first: bool = False) -> None:
        line = ", ".join(f"{stage} {done}/{total}" for stage, (done, total) in self.counts().items())
        if sys.stderr.isatty():
            self.say(f"Jobs: {line}", end="")
        elif first or time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            self.say(f"Jobs: {line}")

    def finish(self, rule: str) -> None:
        self.finished[rule] += 1
        if stage := self.stage_of_rule.get(rule):
            done, total = self.counts()[stage]
            if done == total:
                self.say(f"{stage:<9} done after {time.monotonic() - self.started:.0f} s")
            self.show_progress()

    def emit(self, record: Any) -> None:
        if not self.writes_to_stream:
            return
        event, text = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.WORKFLOW_STARTED:
            self.running = True
        elif event == LogEvent.RUN_INFO:
            self.planned = Counter(record.stats)
        elif hasattr(record, "stages"):
            self.stage_of_rule = record.stages
            self.show_progress(first=True)
        elif event == LogEvent.JOB_INFO:
            self.rule_of_job[record.jobid] = record.rule_name
        elif event == LogEvent.JOB_FINISHED:
            self.finish(self.rule_of_job.get(record.job_id, ""))
        elif text.startswith("Terminating processes"):
            self.stopped = True
            self.say("Stopped. Give the same command again to go on from here.")
        elif self.stopped:
            return
        elif event == LogEvent.JOB_ERROR:
            if (line := job_error(record.rule_name, record.log)) not in self.job_errors:
                self.job_errors.add(line)
                self.say(line)
        elif record.levelno >= logging.ERROR:
            self.other_errors.append(text)
        elif text.startswith("Nothing to be done"):
            self.say("Nothing to be done: the results are up to date.")
        elif self.is_news(record):
            self.say(text)

    def is_news(self, record: Any) -> bool:
        """Options such as --unlock run no job, and all that they say is meant for the user."""
        if not self.running:
            return not record.getMessage().startswith("Assuming unrestricted")
        long_wait = record.getMessage().startswith("Creating conda environment")
        return long_wait or record.levelno == logging.WARNING or hasattr(record, "answer")

    def close(self) -> None:
        # Once a job has given the cause, Snakemake's own errors only repeat that it failed.
        while self.other_errors and not self.job_errors:
            self.say(self.other_errors.pop(0))
        super().close()
