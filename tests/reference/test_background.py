"""cudacompare reference=background, on scenes whose truth is known."""

import csv

import numpy as np
import pytest
import scenes
from formats import FORMATS, GRAY8
from launch import Launcher
from scipy import ndimage

BACKGROUND = "cudacompare reference=background op=differs"
COUNTING = (
    f"{BACKGROUND} output=passthrough"
    " ! cudamorph mode=mask op=open radius=2 ! cudamorph mode=mask op=close radius=10"
    " ! cudalabel mode=mask min-area=3000 summary-location=counts.csv"
    " ! boxtracker lines=<<0,216,768,216>> location=tracks.csv crossings-location=crossings.csv"
)
ROOMS = ["clips/bedroom.webm", "clips/blocks_720p.webm", "middlebury/Beanbags/frame10.png"]
CLOTH = "clips/bunny_720p.webm"
RGB = FORMATS["RGB"]
THING = np.s_[20:44, 32:64]


def column_of(gst, table, name):
    with (gst.folder / f"{table}.csv").open() as rows:
        return [int(row[name]) for row in csv.DictReader(rows)]


def count(gst, source):
    """Returns the number of tracks, the directions of the crossings, and each frame's regions."""
    gst.run(f"{source} ! {COUNTING} ! fakesink")
    directions = sorted(column_of(gst, "crossings", "direction"))
    return (
        len(set(column_of(gst, "tracks", "track"))),
        directions,
        column_of(gst, "counts", "count"),
    )


def test_the_cars_on_a_road_are_counted(gst, data):
    """Four pass, two each way (model-labelled)."""
    clip = gst.link(data / "counting" / "cars.mp4")
    tracks, directions, _ = count(gst, f"filesrc location={clip} ! decodebin")
    assert (tracks, directions) == (4, [-1, -1, 1, 1])


@pytest.mark.only_on("cuda")
def test_both_backends_give_the_same_masks_of_the_road(gst, data):
    clip = gst.link(data / "counting" / "cars.mp4")
    masks = []
    for launcher in gst, Launcher("cpu", gst.folder):
        launcher.run(
            f"filesrc location={clip} ! decodebin ! {BACKGROUND} ! filesink location=masks"
        )
        masks.append(np.fromfile(gst.folder / "masks", np.uint8))
    assert masks[0].any()
    assert np.array_equal(*masks)


@pytest.mark.parametrize("room", ROOMS)
def test_people_who_stand_for_20_s_are_each_one_track(gst, data, room):
    people = scenes.visitors(scenes.still_of(gst, data, CLOTH), 10 + ROOMS.index(room), 20)
    frames = scenes.film(
        scenes.still_of(gst, data, room), people, 33, 8, lambda time: 1 + 0.15 * np.sin(time / 2)
    )
    tracks, directions, regions = count(gst, scenes.encode(gst, frames, 8))
    assert (tracks, directions) == (6, [-1, -1, -1, 1, 1, 1])
    assert set(regions[8 * 8 : 22 * 8]) == {6}
    assert regions[-1] == 0


def lamp():
    y, x = np.mgrid[-1 : 1 : scenes.HEIGHT * 1j, -1 : 1 : scenes.WIDTH * 1j]
    return 0.7 + 0.6 / (1 + 2 * (x + 0.5) ** 2 + 2 * (y - 0.2) ** 2)[..., None]


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.parametrize(
    ("before", "after"),
    [(0.6, 1), (1.3, 0.6), (0.04, 1), (0.6, lamp())],
    ids=["on", "off", "from-dark", "lamp"],
)
def test_a_light_is_no_motion(gst, data, room, before, after):
    frames = scenes.film(
        scenes.still_of(gst, data, room), [], 3, 10, lambda time: before if time < 1.5 else after
    )
    assert not any(count(gst, scenes.encode(gst, frames, 10))[2])


@pytest.mark.parametrize("room", ROOMS)
def test_those_who_were_there_at_the_start_leave_no_ghosts(gst, data, room):
    people = scenes.visitors(scenes.still_of(gst, data, CLOTH), 20, 1)
    for person in people:
        person.times -= person.times[1]
    frames = scenes.film(scenes.still_of(gst, data, room), people, 5, 10)
    regions = count(gst, scenes.encode(gst, frames, 10))[2]
    assert max(regions) >= 6
    assert regions[-1] == 0


def floor():
    """Of a warm colour, with some texture."""
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(64, 96)), 2)
    return np.multiply.outer(1 + texture / 2, [0.6, 0.5, 0.4]) * 255


def with_thing(colour, picture=None):
    picture = floor() if picture is None else picture.copy()
    picture[THING] = colour
    return picture


def masks_of(gst, pictures, settings="", noise=1.5, rate=25, through="identity"):
    random = np.random.default_rng(1)
    frames = [[random.normal(picture, noise).clip(0, 255).round()] for picture in pictures]
    chain = f"{through} ! {BACKGROUND} {settings}"
    results = gst.filter_all(chain, RGB, frames, caps=f",framerate={rate}/1", to=GRAY8)
    return np.array(results)[:, 0, ..., 0] == 255


def only_the_thing():
    mask = np.zeros((64, 96), bool)
    mask[THING] = True
    return mask


@pytest.mark.parametrize("name", ["RGB", "NV12", "I420", "Y444_10LE", "YUY2", "GBR_12LE"])
def test_a_colour_of_the_same_luma_is_found_and_leaves_no_trail(gst, name):
    pictures = [floor()] * 10 + [with_thing([60, 160, 180])] * 50 + [floor()] * 2
    masks = masks_of(
        gst, pictures, through=f"videoconvert chroma-mode=none ! video/x-raw,format={name}"
    )
    assert not masks[:10].any()
    assert (masks[10:60] == only_the_thing()).all()
    assert not masks[60:].any()


@pytest.mark.parametrize("rate", [5, 60])
def test_what_stands_is_absorbed_after_its_time_at_any_frame_rate(gst, rate):
    pictures = [floor()] * rate + [with_thing(20)] * (4 * rate)
    masks = masks_of(gst, pictures, "absorb-time=3000000000", rate=rate)[rate:]
    assert (masks[: int(2.9 * rate)] == only_the_thing()).all()
    assert not masks[int(3.3 * rate) :].any()


def test_the_default_keeps_it_for_a_minute_under_changing_light(gst):
    lights = 1 + 0.3 * np.sin(np.arange(320) / 9)
    pictures = [floor()] * 5 + [with_thing([30, 60, 150]) * light for light in lights]
    masks = masks_of(gst, pictures, rate=5)[5:]
    assert (masks[:298] == only_the_thing()).all()
    assert not masks[303:].any()


def test_a_soft_shadow_is_ignored_and_a_black_thing_is_not(gst):
    shade = 1 - 0.3 * ndimage.gaussian_filter(1.0 * only_the_thing(), 3)[..., None]
    masks = masks_of(
        gst, [floor()] * 5 + [floor() * shade, floor(), with_thing(floor()[THING] / 3)]
    )
    assert not masks[:7].any()
    assert (masks[7] == only_the_thing()).all()


def test_the_noise_of_each_pixel_is_learnt(gst):
    noise = np.full((64, 96, 1), 1.5)
    noise[:, :24] = 14
    masks = masks_of(gst, [floor()] * 100 + [with_thing(floor()[THING] + 25)], noise=noise)
    assert masks[75:100].mean() < 0.002
    assert masks[100][THING].all()


def test_tolerance_is_a_floor(gst):
    pictures = [floor()] * 3 + [with_thing(floor()[THING] + 30)]
    assert masks_of(gst, pictures, "tolerance=27", noise=0)[3][THING].all()
    assert not masks_of(gst, pictures, "tolerance=33", noise=0).any()


def test_flickering_light_does_not_wear_down_what_stands(gst):
    lights = 1 + 0.1 * np.sin(np.arange(200) * 2.5)
    pictures = [floor()] * 5 + [with_thing(floor()[THING] + 45) * light for light in lights]
    assert masks_of(gst, pictures, rate=10)[-1][THING].all()


@pytest.mark.parametrize("light", [0, 4])
def test_a_dropout_or_a_flash_loses_nothing(gst, light):
    standing = [with_thing([30, 60, 150])] * 10
    masks = masks_of(gst, [floor()] * 5 + standing + [standing[0] * light] * 3 + standing, rate=10)
    assert not masks[15:18].any()
    assert (masks[18:] == only_the_thing()).all()


def test_the_model_starts_anew_after_a_cut(gst):
    other = 255 * (floor() > np.median(floor(), axis=(0, 1)))[::-1] * [0.1, 0.8, 0.6]
    masks = masks_of(gst, [floor()] * 5 + [other] * 25 + [with_thing([200, 30, 30], other)])
    assert not masks[:-1].any()
    assert (masks[-1] == only_the_thing()).all()


def test_levels_beyond_white_are_no_motion(gst):
    frame = FORMATS["I420"].noise(64, 48)
    results = gst.filter_all(BACKGROUND, FORMATS["I420"], [frame] * 4, to=GRAY8)
    assert not np.any(results)


@pytest.mark.parametrize(
    ("room", "place", "level"),
    [("Grove2", np.s_[70:200, 45:115], 40), ("RubberWhale", np.s_[:, 120:640], 90)],
    ids=["small", "large"],
)
def test_a_thing_that_is_partly_of_the_grounds_colour_stays_and_leaves_no_trail(
    gst, data, room, place, level
):
    empty = scenes.still_of(gst, data, f"middlebury/{room}/frame10.png")

    def moved_by(shift):
        picture = empty.copy()
        rows, columns = place
        picture[rows, max(columns.start - shift, 0) : max(columns.stop - shift, 0)] = level
        return picture

    way_in = [moved_by(shift) for shift in range(place[1].stop, -1, -20)] + [moved_by(0)]
    masks = masks_of(gst, [empty] * 5 + way_in + way_in[-1:] * 20 + way_in[::-1], rate=10)
    assert masks[len(way_in) + 24][place].mean() > 0.45
    assert ndimage.binary_opening(masks[-1], np.ones((5, 5))).sum() == 0


def test_what_slowly_fills_the_view_stays_foreground(gst):
    pictures = [floor() for _ in range(50)]
    for index, picture in enumerate(pictures[2:]):
        picture[:, : 2 * index] = [40, 90, 200]
    assert masks_of(gst, pictures)[-1][:, :92].all()
