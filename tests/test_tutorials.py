"""The tutorials on real data, followed in a browser: their buttons are there, and their numbers are the pages'."""

import re

import pytest

from tests.manual.links import DOCS, ROOT

pytestmark = pytest.mark.integration

SAMPLES = ROOT / "sample_data"
NUMBER = r"\d+(?:\.\d+)?"


class Reader:
    """Does only what the tutorial's own words say."""

    def __init__(self, visitor, tutorial):
        self.visitor, self.page = visitor, visitor.page
        self.text = " ".join((DOCS / "tutorials" / f"{tutorial}.md").read_text(encoding="utf-8").split())

    def named(self, label):
        assert f"{label}**" in self.text
        return label

    def press(self, label):
        with self.visitor.redrawing():
            self.page.locator("aside").get_by_text(self.named(label), exact=True).first.click()

    def choose(self, label, option):
        with self.visitor.redrawing():
            self.page.get_by_label(self.named(label), exact=True).select_option(label=self.named(option))

    def download(self, holder, label):
        with self.page.expect_download() as download:
            self.page.locator(holder).get_by_role("button", name=re.compile(f"^{self.named(label)}")).click()
        return download.value.path().read_bytes()

    def export(self, label):
        self.page.get_by_role("button", name="Export").click()
        return self.download(".menu", label)

    def sees(self, *quotations):
        """The sentence under the page's title may be reworded, but must have the same numbers."""
        answer = self.visitor.finished().answer
        for quotation in quotations:
            assert quotation in self.text
            assert set(re.findall(NUMBER, quotation)) <= set(re.findall(NUMBER, answer)), answer


def test_from_spectra_to_a_calibration(visitor, tmp_path):
    reader = Reader(visitor.open("data"), "spectra")
    visitor.drop(SAMPLES / "tecator.csv")
    reader.sees("215 curves at 100 points, from 850 to 1050")
    visitor.drop(SAMPLES / "tecator_contents.csv").press(reader.named("Join"))
    reader.press("Your data…")
    for option, name in {"t_name": "wavelength (nm)", "value_name": "absorbance"}.items():
        with visitor.redrawing():
            visitor.dialog.locator(f"#read-{option}").fill(name)
            visitor.page.keyboard.press("Tab")
    visitor.press(reader.named("Use"))
    visitor.settled_url()
    reader.press("Second")
    visitor.settled_url()
    reader.press("Undo")

    visitor.go_to("outliers")
    reader.sees("1 of the 215 spectra, `meat010`", "about 2.1")
    visitor.go_to("regression")
    reader.sees("is 2.86 percentage points", "the mean would have 12.8")
    reader.press("Compare")
    reader.sees("has 2.79", "has 0.557")
    reader.choose("Method", "Automatic")
    reader.press("Fit")
    reader.sees(
        "from 910.6 to 938.9 nm",
        "RMSE of 0.557, with a 95% interval from 0.466 to 0.665",
    )
    reader.press("Predict")
    reader.sees("within ± 1.25, 95% of the time")

    header, *rows = (SAMPLES / "tecator.csv").read_text().splitlines()
    (tmp_path / "new.csv").write_text("\n".join([header, *rows[-5:]]))
    visitor.upload([tmp_path / "new.csv"], "new_curves").finished()
    assert len(reader.export("Predictions for new curves").splitlines()) == 1 + 5
    assert b"wavelength (nm)" in reader.export("Report")
    assert b"project.json" in reader.export("Save project")


def test_a_study_with_repeated_measures(visitor):
    reader = Reader(visitor.open("data"), "repeated-measures")
    visitor.drop(SAMPLES / "walking_force.csv")
    reader.sees("10 subjects, 3 conditions each, 6 curves in each")
    visitor.go_to("outliers")
    reader.sees("0 of the 180")
    visitor.go_to("groups")
    reader.sees("82 of the 101 points", "from 1 to 31% of the step, and from 35 to 67%")
    reader.press("Effects")
    reader.sees("by up to 1.00", "from 40 to 64%, it gives more, by up to 0.555", "only 57 points")
    assert b"0.555" in reader.export("Where and by how much")

    visitor.go_to("classify")
    reader.sees("26.1% of their steps", "from 6.9% to 62.8%")
    reader.choose("Subjects", "None: independent curves")
    reader.sees("falls to 2.2%")
    visitor.settled_url()
    reader.press("Undo")
    reader.sees("26.1% of their steps")

    for page in ("groups", "classify"):
        figure = visitor.go_to(page).page.locator(".card").first
        figure.hover()
        with visitor.redrawing():
            figure.get_by_text(reader.named("Add to report")).click()
    reader.press("Report")
    report = reader.download("dialog.report", "Download the report").decode()
    assert "26.1%" in report
    assert "0.555" in report
    assert "10 subjects, 3 conditions each" in report
    assert "independent curves" not in report
