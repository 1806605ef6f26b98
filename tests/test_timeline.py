"""The timeline's layout and picture."""

import xml.etree.ElementTree as ET

from harness import LOGS, Case, read_csv
from synthetic import GPU, T0, application, executor_removed, node, one_stage_job, query, task

SVG = "{http://www.w3.org/2000/svg}"
PHASES = {"deserialize", "read", "semaphore", "op", "write"}


def task_boxes(root):
    """Each task's box, with the phases drawn in it."""
    boxes = {}
    for rect in root.iter(f"{SVG}rect"):
        shape = {name: float(rect.get(name)) for name in ("x", "y", "width")}
        if rect.get("data-task"):
            box = boxes[int(rect.get("data-task"))] = shape | {"class": rect.get("class"), "phases": {}}
        elif rect.get("class") in PHASES:
            box["phases"][rect.get("class")] = shape
    return boxes


class Timeline(Case):
    def draw(self, log, *arguments):
        log = self.write("log", log) if isinstance(log, list) else log
        self.sparkprof("timeline", log, "-o", "out.svg", *arguments)
        return ET.parse(self.tmp / "out.svg").getroot()

    def words(self, root):
        return [text.text for text in root.iter(f"{SVG}text")]

    def test_each_task_has_its_own_phases_inside_its_box(self):
        plan = node("GpuScan", metrics=[(2, "op time", "nsTiming"), (3, "buffer time", "timing")])
        waits = {0: "00:00:00.100", 1: "00:00:00.900"}
        tasks = [
            task(
                i,
                0,
                1000,
                updates=[(1, "gpuSemaphoreWait", wait), (2, "op time", "500000000"), (3, "buffer time", "70000000")],
            )
            for i, wait in waits.items()
        ]
        log = application(query(0, 0, 1000, plan, one_stage_job(tasks, sql_id=0)), properties=GPU)
        boxes = task_boxes(self.draw(log, "--ms-per-pixel", 5))
        widths = [{name: phase["width"] for name, phase in boxes[i]["phases"].items()} for i in waits]
        self.assertEqual(widths, [{"semaphore": 20, "op": 100}, {"semaphore": 180, "op": 20}])
        self.sparkprof("timeline", "log", "-o", "out.csv")
        self.assertEqual(
            [(row["semaphore"], row["op"], row["read"]) for row in read_csv(self.tmp / "out.csv")],
            [("100", "500", "0"), ("900", "500", "0")],
        )

    def test_a_late_finish_does_not_open_a_slot(self):
        late = task(0, 0, 150, metrics={"Executor Run Time": 90})
        boxes = task_boxes(
            self.draw(application(one_stage_job([late, task(1, 0, 200), task(2, 100, 200)])), "--ms-per-pixel", 1)
        )
        self.assertEqual((boxes[0]["width"], boxes[0]["y"]), (100, boxes[2]["y"]))
        boxes = task_boxes(self.draw(application(one_stage_job([task(0, 0, 150), task(1, 0, 200), task(2, 100, 200)]))))
        self.assertEqual(len({box["y"] for box in boxes.values()}), 3)

    def test_marks_and_natural_order(self):
        failed = task(0, 0, 500, reason={"Reason": "UnknownReason"})
        killed = task(1, 0, 500, reason={"Reason": "TaskKilled"}, Failed=False, Killed=True)
        work = one_stage_job([failed, killed, task(2, 0, 500, executor=10, Speculative=True)])
        root = self.draw(
            application(work, task(3, 0, 1, executor=2)[0], executor_removed(1, 100, "OOM"), cores=[2] * 11)
        )
        self.assertEqual(
            {i: box["class"] for i, box in task_boxes(root).items()},
            {0: "failed", 1: "killed", 2: "speculative", 3: "open"},
        )
        self.assertEqual([word for word in self.words(root) if "/host" in word], [f"{i}/host-{i}" for i in range(11)])
        self.assertIn("executor lost: OOM", self.words(root))

    def test_zoom(self):
        log = application(one_stage_job([task(0, 0, 1000)]), one_stage_job([task(1, 60_000, 61_000, stage=1)], 1))
        for arguments in (["--stage", 1], ["--from", "30s"], ["--from", "0:59", "--to", T0 + 60_500]):
            self.assertEqual(list(task_boxes(self.draw(log, *arguments))), [1])
        for arguments in (["--sql", 4], ["--from", "soon"], ["--from", "2h"], ["--ms-per-pixel", 0]):
            self.sparkprof("timeline", "log", "-o", "out.svg", *arguments, status=2)

    def test_narrow_boxes_merge(self):
        log = application(one_stage_job([task(i, i, i + 1) for i in range(20_000)]))
        root = self.draw(log)
        self.assertEqual(task_boxes(root), {})
        self.assertLess((self.tmp / "out.svg").stat().st_size, 50_000)
        self.assertEqual(len(task_boxes(self.draw(log, "--ms-per-pixel", 50))), 20_000)

    def test_users_text_and_empty_logs(self):
        titles = [title.text for title in self.draw(LOGS / "failures.zstd").iter(f"{SVG}title")]
        self.assertTrue(any('<b>"odd"</b> & ?[31m' in title for title in titles))
        self.assertTrue(any("empty" in word for word in self.words(self.draw(application(end=False)))))
