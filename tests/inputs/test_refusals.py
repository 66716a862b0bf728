"""Files that are known by their signature, and are not read."""

import gzip
import io
import shutil
import zipfile

import pytest

import fastwc
from fastwc import flow

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")


def zip_of(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<p>oak</p>")
    return file.getvalue()


PDF = b"%PDF-1.4\n1 0 obj\n"
FILES = {
    "a PDF document": PDF,
    "a PDF": gzip.compress(PDF),
    "an RTF document": rb"{\rtf1\ansi oak}",
    "an old Office document": bytes.fromhex("d0cf11e0a1b11ae1") + b"oak",
    "a Word document": zip_of("_rels/.rels", "docProps/app.xml", "word/document.xml"),
    "an Excel workbook": zip_of("[Content_Types].xml", "xl/workbook.xml"),
    "a PowerPoint file": zip_of("ppt/presentation.xml"),
    "an OpenDocument file": zip_of("mimetype", "content.xml", "META-INF/manifest.xml"),
    "an EPUB book": zip_of("mimetype", "META-INF/container.xml"),
    "a 7z archive": bytes.fromhex("377abcaf271c") + b"oak",
    "a RAR archive": b"Rar!\x1a\x07\x01oak",
}


@pytest.mark.parametrize("title", FILES)
def test_one_that_is_named_is_refused_whatever_its_name(write, title):
    path = write(FILES[title], "a.txt")
    for job in (lambda: fastwc.count(path), lambda: flow.text(path).collect(workers=0)):
        with pytest.raises(fastwc.FastwcError, match=rf"a\.txt: is {title}.*; .*skip.binary"):
            job()


def test_with_an_encoding_of_utf_8_they_count_as_they_are(write):
    paths = [write(PDF), write(FILES["a Word document"])]
    counts = fastwc.count(paths, encoding="utf-8")
    assert (counts["obj"], counts["<p>oak</p>"]) == (1, 2)


@pytest.mark.parametrize("given", ["in", "in.zip"])
@pytest.mark.parametrize("texts", [1, 40])
def test_those_of_a_folder_or_an_archive_are_left_out_with_one_line(write, tmp_path, given, texts):
    for number, data in enumerate([*FILES.values(), *[b"elm"] * texts]):
        write(data, f"in/{number}.txt")
    shutil.make_archive(str(tmp_path / "in"), "zip", tmp_path / "in")
    with pytest.warns(fastwc.FastwcWarning, match=f"and {len(FILES) - 1} more") as warned:
        assert fastwc.count(tmp_path / given, tokens="words") == {"elm": texts}
    assert len(warned) == 1
    with pytest.warns(fastwc.FastwcWarning, match=f"and {len(FILES) - 1} more"):
        assert flow.text(tmp_path / given).collect(workers=0) == ["elm"] * texts


@pytest.mark.filterwarnings("ignore:.*left out")
def test_skip_binary_leaves_out_those_that_are_named(write):
    assert fastwc.count([*map(write, FILES.values()), write("elm")], skip_binary=True) == {"elm": 1}
