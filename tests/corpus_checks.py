"""Checks on the public corpus, whose folder is $SPARKPROF_CORPUS. CI runs them where it is present."""

import csv
import os
import subprocess
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from pathlib import Path

from harness import Case, read_csv
from test_timeline import task_boxes

CORPUS = Path(os.environ["SPARKPROF_CORPUS"]).resolve()
with open(CORPUS / "cases.tsv", encoding="utf-8") as cases:
    LOG = {
        row["case"]: CORPUS / "logs" / row["case"] / row["log"]
        for row in csv.DictReader(cases, delimiter="\t", quoting=csv.QUOTE_NONE)
    }


class Corpus(Case):
    def test_together_as_one_by_one_on_the_general_path(self):
        together = self.profile(*LOG.values())
        alone = [self.profile(log, "--num-threads", 1, env={"SPARKPROF_SCANNER": "general"}) for log in LOG.values()]
        appearances = Counter(folder.path.name for folder in alone)
        self.assertEqual(len(together.apps), len(appearances))
        for folder in alone:
            if appearances[folder.path.name] == 1:
                got = together.root / folder.path.name
                self.assertEqual(together.files(got), folder.files())
                self.assertEqual((got / "profile.log").read_bytes(), (folder.path / "profile.log").read_bytes())

    def boxes(self, case):
        self.sparkprof("timeline", LOG[case], "--ms-per-pixel", 5, "-o", "out.svg")
        return task_boxes(ET.parse(self.tmp / "out.svg").getroot())

    def test_no_more_slots_than_cores(self):
        for case in LOG:
            expected = CORPUS / "expected" / case
            if not (expected / "task_phases.csv").exists():
                continue
            boxes, rows = self.boxes(case), defaultdict(set)
            for task in read_csv(expected / "task_phases.csv"):
                rows[task["executorId"]].add(boxes[int(task["taskId"])]["y"])
            cores = max(int(row["executorCores"]) for row in read_csv(expected / "executor_information.csv"))
            self.assertLessEqual(max(map(len, rows.values())), cores, case)

    def test_own_semaphore_wait_inside_own_box(self):
        boxes = self.boxes("nv-gpu-oom")
        waited = [row for row in read_csv(CORPUS / "expected/nv-gpu-oom/task_phases.csv") if int(row["semaphore"])]
        self.assertGreater(len(waited), 300)
        for task in waited:
            box = boxes[int(task["taskId"])]
            bar = box["phases"]["semaphore"]
            self.assertAlmostEqual(bar["width"], int(task["semaphore"]) / 5, 1)
            self.assertTrue(box["x"] <= bar["x"] and bar["x"] + bar["width"] <= box["x"] + box["width"] + 0.011)

    def test_graphviz_has_no_complaint(self):
        files = list(self.profile(*LOG.values(), "--generate-dot").root.glob("*/*.dot"))
        self.assertGreater(len(files), 500)
        done = subprocess.run(["dot", "-Tsvg", *files], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
