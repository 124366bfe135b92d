"""The playground, the photograph and the questions, each on a page that is opened from disk."""

import io
import json
import re
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_sample_image

from kmlearn import viz
from kmlearn.lloyd import lloyd
from kmlearn.palette import quantize, rms_error
from kmlearn.viz.live.presets import presets
from tests.browser.conftest import PHONE
from tests.browser.live import PAGE, Reader
from tests.helpers import RELEASES

ADDRESSES = [
    case
    for release in RELEASES
    for path in release.glob("addresses.json")
    for case in json.loads(path.read_bytes())
]
METHODS = [
    "lloyd",
    "seeding",
    "choose",
    "noise",
    "kernel",
    "isodata",
    "fuzzy",
    "meanshift",
    "em",
    "gaussians",
]


@pytest.fixture
def show(browser, tmp_path):
    """Open a figure. Afterwards, see that it raised no error and asked for nothing."""
    pages, faults = [], []

    def open_figure(figure, ending="", **options):
        (path := tmp_path / "page.html").write_text(PAGE + figure.to_html(), encoding="utf-8")
        pages.append(
            page := browser.new_page(**{"viewport": {"width": 760, "height": 1000}, **options})
        )
        page.route(
            re.compile("^http"), lambda route: (faults.append(route.request.url), route.abort())
        )
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.goto(path.as_uri() + ending)
        return page

    yield open_figure
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def play(show):
    def open_playground(preset=None, ending="", **options):
        reader = Reader(show(viz.playground(preset), ending, **options), preset)
        reader.settle()
        return reader

    return open_playground


def objective(reader):
    return float(re.findall(r"=\s([\d.]+)\.", reader.sentence.inner_text())[-1])


def move_centers(reader, places):
    for old, new in zip(reader.preset.centers, places, strict=False):
        reader.drag(old, new)


def paint(reader, *places):
    reader.press("Paint")
    reader.drag(*places, steps=8)


SOLUTIONS = {
    "colony": lambda r: paint(r, *[[3.2, -1.8], [3.8, -1.2], [3.2, -1.2], [3.8, -1.8]] * 2),
    "slow": lambda r: move_centers(r, [[-2.2, -2.2], [-1.8, -2.2]]),
    "stuck": lambda r: move_centers(r, [[14, 0], [1, 4], [16, 0]]),
    "seeding": lambda r: r.press("Drop an outlier", "Draw again"),
    "elbow": lambda r: paint(
        r, [4, -1], [4, 9], [9, 4], [-1, 4], [2, 2], [7, 6], [2, 6], [7, 2]
    ),
    "outliers": lambda r: paint(r, [12, 12], [13, 13]),
    "rings": lambda r: r.slide("Kernel γ", 45),
    "cycle": lambda r: r.slide("Least distance", 85),
    "fuzzy": lambda r: paint(r, [2.2, -2.9]),
    "modes": lambda r: paint(r, [2.5, -1.5], [2.9, -1.2], [2.5, -1.2], [2.9, -1.5]),
    "merge": lambda r: r.slide("Spread σ", 100),
    "collapse": lambda r: (paint(r, [10, 12]), r.press("Centres"), r.drag([10, 12])),
}


@pytest.mark.parametrize("name", presets())
def test_a_challenge_is_open_at_first_and_can_be_met(play, name):
    reader = play(name)
    reader.page.evaluate("let u = 0.1; Math.random = () => (u = (u * 997 + 0.123) % 1)")
    if name != "elbow":
        reader.press("End")
    assert not reader.met
    SOLUTIONS[name](reader)
    assert reader.met, reader.root.inner_text()
    expect(reader.root.get_by_role("status")).to_contain_text("Challenge met")
    reader.press("Reset")
    assert not reader.met


def test_the_result_follows_each_tool_and_undo_takes_it_back(play):
    reader = play()
    X, start = np.array(reader.preset.points), reader.preset.centers
    reader.press("End")
    reader.drag(X[X[:, 0].argmax()], [3, -2])
    reader.press("Paint")
    reader.drag([-3, 2])
    reader.press("Drop an outlier", "Erase")
    reader.drag([-1, -1], [-1, -0.5])
    _, now = reader.saved()
    assert_allclose(now[-2], [-3, 2], atol=0.02)
    assert np.abs(now - [3, -2]).max(axis=1).min() < 0.02
    assert len(now) < len(X) - 20
    assert_allclose(objective(reader), lloyd(now, start).objective, rtol=1e-3)
    reader.press(*["Undo"] * 4)
    assert_array_equal(reader.saved()[1], X)

    reader.press("Centres")
    reader.drag(start[2])
    assert_allclose(objective(reader), lloyd(X, start[:2]).objective, rtol=1e-3)


def test_stepping_playing_and_the_arithmetic_of_a_point(play):
    reader = play("stuck")
    X, start = np.array(reader.preset.points), np.array(reader.preset.centers)
    reader.slide("Step", 0)
    x = X[X[:, 0].argmax()]
    reader.page.mouse.move(*reader.pixels(x))
    expect(reader.root.locator(".kml-tip").first).to_contain_text(
        f"= {np.sum((x - start[3]) ** 2):.3g}, the least"
    )
    reader.press("Next")
    expect(reader.sentence).to_contain_text("Iteration 1: update")
    reader.press("Back", "Play")
    expect(reader.sentence).to_contain_text("Converged")
    expect(reader.root.get_by_role("button", name="Play")).to_be_visible()


def test_a_centre_moves_by_keyboard_and_a_screen_reader_is_told(play):
    reader = play("slow")
    status, before = reader.root.get_by_role("status"), objective(reader)
    reader.canvas.press("c")
    expect(status).to_have_text("Initial centre 0 at (−2, −1).")
    for key in ["Enter", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"]:
        reader.canvas.press(key)
    reader.settle()
    assert objective(reader) < before
    expect(status).to_contain_text(f"J = {objective(reader):g}")
    reader.canvas.press("p")
    expect(status).to_contain_text("the least")


def test_a_finger_drags_a_centre_and_elsewhere_scrolls_the_page(play):
    reader = play("slow", viewport=PHONE, has_touch=True, is_mobile=True)
    page, before = reader.page, objective(reader)
    page.evaluate("document.body.style.height = '3000px'")
    screen = page.context.new_cdp_session(page)

    def swipe(place):
        x, y = reader.pixels(place)
        for kind, rise in [
            ("Start", 0),
            ("Move", 20),
            ("Move", 40),
            ("Move", 60),
            ("End", None),
        ]:
            fingers = [] if rise is None else [{"x": x, "y": y - rise}]
            screen.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
            )
        reader.settle()

    swipe([0, -2])
    assert (after := objective(reader)) < before
    assert page.evaluate("scrollY") == 0
    swipe([-2.3, 2])
    page.wait_for_function("scrollY > 0")
    assert objective(reader) == after


def test_every_method_takes_awkward_points_beside_another_at_phone_width(play):
    reader = play(viewport=PHONE)
    reader.root.get_by_role("checkbox").check()
    for text in ["1 1\n1 1\n1 1", "5 5", "1700000000 1\n1700000001 2\n1700000009 2", None]:
        reader.paste(text) if text else reader.press("Erase all")
        for method in METHODS:
            reader.root.get_by_role("combobox", name="Beside it").select_option(method)
            reader.settle()
            reader.root.locator("canvas").last.press("p")
            reader.settle()
            assert not re.search("NaN|undefined|Infinity", reader.root.inner_html())
            assert (
                reader.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            )
    expect(reader.sentence).to_have_text("Paint at least 1 point.")


def test_the_picture_changes_its_ink_with_the_theme(play):
    reader = play("stuck")
    light = reader.canvas.evaluate("canvas => canvas.toDataURL()")
    reader.page.add_style_tag(content="[data-theme=dark] { color: white }")
    reader.page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert reader.canvas.evaluate("canvas => canvas.toDataURL()") != light


def test_the_address_brings_the_case_back_and_a_damaged_one_is_named(play):
    reader = play(ending="#preset-outliers")
    expect(reader.root).to_contain_text("Noise radius")
    reader.press("Drop an outlier")
    reader.slide("Noise radius δ", 30)
    reader.page.wait_for_url(re.compile("#case-"))
    reader.page.wait_for_timeout(400)
    ending = "#" + reader.page.url.partition("#")[2]
    again = play(ending=ending)
    assert again.root.locator(".kml-details").all_inner_texts() == (
        reader.root.locator(".kml-details").all_inner_texts()
    )
    assert_array_equal(again.saved()[1], reader.saved()[1])

    changed = ending[:60] + ("A" if ending[60] != "A" else "B") + ending[61:]
    for damaged, said in [
        (ending[:-9], "damaged"),
        ("#preset-x", "no preset"),
        (changed, "damaged"),
    ]:
        again.page.evaluate("hash => location.hash = hash", damaged)
        expect(again.alert).to_contain_text(said)
    fresh = play(ending=ending[:40])
    expect(fresh.alert).to_contain_text("damaged")
    expect(fresh.sentence).to_contain_text("Iteration 1")


@pytest.mark.parametrize("case", ADDRESSES, ids=lambda case: case["name"])
def test_an_address_from_a_release_opens_to_the_same_state(play, case):
    reader = play(ending=case["address"])
    assert reader.alert.count() == 0
    assert not Counter(case["settings"]) - Counter(reader.settings())
    if "objective" in case:  # which depends on the initial centres, and on the step
        assert objective(reader) == case["objective"]
    axes, points = reader.saved()
    assert (axes, len(points)) == (case["axes"], case["n_points"])
    assert_allclose([points.mean(axis=0), points.std(axis=0)], case["mean_and_spread"])


def test_pasted_text_gives_its_points_or_names_its_fault(play):
    reader = play()
    for text in [
        "a,b\n1.5,2\n-3,4e1\n",
        '\ufeffMy birds\n\n"a";"b"\r\n1,5;2\r\n;\r\n−3;40;\r\n',
        "a\tb\n1,5\t2\n\n-3\t40",
        "a  b\n 1.5   2\n-3 40",
        'Survey 2024,\n,\na,b\n"1.5", 2,\n-3, 40,',
    ]:
        reader.paste("0,0")
        reader.paste(text)
        names, points = reader.saved()
        assert (names, points.tolist()) == (["a", "b"], [[1.5, 2], [-3, 40]]), text
    for text, said in [
        ("1,2\n" * 2001, "2,001 rows"),
        ("1,2\n3,<img src=x>", "Line 2 holds “<img src=x>”"),
        ("1,2\n3,\n4,5", "Line 2 should have two values"),
        ("1,2,3", "has 3"),
        ("1,200\t5\n2,350\t6", "two ways"),
        ("1.200;5,5", "two ways"),
        ("1e99,2", "too large"),
        ("", "no numbers"),
    ]:
        reader.paste(text)
        expect(reader.alert).to_contain_text(said)
    assert reader.saved()[1].tolist() == [[1.5, 2], [-3, 40]]

    reader.paste("=1+1,<b>y</b>\n1,10\n3,30")
    reader.press("Standardise")
    names, points = reader.saved()
    assert (names, points.tolist()) == (["'=1+1 (s.d.)", "<b>y</b> (s.d.)"], [[-1, -1], [1, 1]])


def test_a_photograph_gets_nearly_the_packages_palette(show):
    photo = load_sample_image("flower.jpg")[::4, ::4]
    reader = Reader(show(viz.PhotoPlayground(load_sample_image("china.jpg"))))
    expect(reader.root.get_by_role("status")).to_contain_text("8 colours, 3 bits")

    def choose(name, content):
        file = {"name": name, "mimeType": "image/png", "buffer": content}
        reader.root.locator("[type=file]").set_input_files(file)

    Image.fromarray(photo).save(png := io.BytesIO(), "png")
    choose("mine.png", png.getvalue())
    expect(reader.canvas).to_have_attribute("width", str(photo.shape[1]))
    reader.slide("Colours", 5)
    choose("notes.png", b"no picture")
    expect(reader.alert).to_contain_text("cannot read “notes.png”")
    with reader.page.expect_download() as saving:
        reader.press("Save as PNG")
    copy = np.asarray(Image.open(saving.value.path()).convert("RGB"))
    assert len(np.unique(copy.reshape(-1, 3), axis=0)) == 5
    error = rms_error(photo, copy)
    assert error < 1.1 * rms_error(photo, quantize(photo, 5, 0).pixels)
    expect(reader.root.get_by_role("status")).to_contain_text(f"Error: {error:.1f}")


def test_a_choice_shows_its_own_explanation_and_paper_shows_all(show):
    choices = {"<b>one</b>": "Too few.", "two": "A pair.", "three": "Too many."}
    page = show(viz.question("How many?", choices, "two"), java_script_enabled=False)
    assert not re.search("Too|pair|Right", page.locator("body").inner_text())
    page.get_by_text("<b>one</b>").click()
    expect(page.get_by_text("No. Too few.")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Right. A pair.")).to_be_visible()
    expect(page.get_by_text("Too many.")).to_be_hidden()
    page.emulate_media(media="print")
    assert "Too many." in page.locator("body").inner_text()
