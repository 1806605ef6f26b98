"""Profile Apache Spark event logs, CPU and GPU. The native program does all the analysis."""

from sparkprof._application import Application, Finding, Report, load, query
from sparkprof._program import SparkprofError, SparkprofWarning, recorder_path

__all__ = ["Application", "Finding", "Report", "SparkprofError", "SparkprofWarning", "load", "query", "recorder_path"]
