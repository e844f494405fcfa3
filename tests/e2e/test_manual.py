"""The manual's examples print what the pages show, and its links resolve.

A page is replayed in one shell, from its fenced blocks:

    ```console   each line that starts with "$ " is run; the lines below it are its output and its errors
    ```conf      a file; the first line is "# Save as NAME" or "# Add to NAME"
    ```json      some fields of the next alert that the webhook receives, on a page that sends alerts
"""

import json
import re
import shlex
import subprocess

import pytest

from lab import PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
END_OF_STEP = "\x1e"


def blocks(page, *languages):
    return [(language, text) for language, text in FENCED_BLOCK.findall((ROOT / page).read_text())
            if language in languages]


def steps(page):
    """The page as [(shell command, the output that it shows)]."""
    found = []
    for language, text in blocks(page, "console", "conf"):
        if language == "conf":
            verb, name = re.match(r"# (Save as|Add to) (\S+)\n", text).groups()
            found.append((f"printf %s {shlex.quote(text)} {'>' if verb == 'Save as' else '>>'} {name}", ""))
        else:
            assert text.startswith("$ "), text
            found += [tuple(step.split("\n", 1)) for step in re.split(r"(?m)^\$ ", text)[1:]]
    return found


def masked(output):
    """Without what varies from run to run: durations, the padding of their columns, run ids and the folder."""
    output = re.sub(r" +(\d+\.\d s|\d+ s|TIME|OPEN FOR)\b", lambda m: " " + re.sub(r"[\d.]+", "N", m[1]), output)
    output = re.sub(r"\b\d{8}-\d{6}-[0-9a-f]{6}\b", "RUN", output)
    return re.sub(r"/\S*/tmp\.\w+", "FOLDER", output)


def play(lab, page, **variables):
    """Run the page's steps, starting in a stand-in for the clone, and return their outputs."""
    (lab.folder / "conf").symlink_to(ROOT / "conf")
    (lab.folder / "bin").mkdir()
    (lab.folder / "bin/odsrecon").symlink_to(PROGRAM)
    env = {**lab.env, "PATH": f"{lab.folder}/bin:{lab.env['PATH']}", "TMPDIR": str(lab.folder), **variables}
    del env["ODSRECON_CONFIG"]
    # The status is put back after each marker, so that a page can show `echo $?`.
    script = "".join(f"{command}\nstatus=$?; printf '{END_OF_STEP}'; (exit $status)\n" for command, _ in steps(page))
    shell = subprocess.run(["bash", "-c", script], cwd=lab.folder, env=env, stdin=subprocess.DEVNULL,
                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return shell.stdout.split(END_OF_STEP)[:-1]


def assert_replays(lab, page, **variables):
    shown, printed = steps(page), play(lab, page, **variables)
    assert any(output for _, output in shown) and len(printed) == len(shown)
    for (command, expected), output in zip(shown, printed):
        assert masked(output) == masked(expected), command


def is_excerpt(part, whole):
    """Whether `part` is `whole` with some members and elements left out."""
    if isinstance(part, dict):
        return all(name in whole and is_excerpt(value, whole[name]) for name, value in part.items())
    if isinstance(part, list):
        return all(any(is_excerpt(item, candidate) for candidate in whole) for item in part)
    return part == whole


@pytest.mark.parametrize("page", ["README.md", "docs/levels.md", "docs/in-flight.md", "docs/init.md",
                                  "docs/sqlite-times.md",
                                  "docs/on-call.md", "docs/rules.md", "docs/migrations.md"])
def test_an_example_prints_what_its_page_shows(lab, page):
    assert_replays(lab, page)


def test_getting_started_goes_from_a_first_run_to_a_resolved_alert(lab, redis, receivers):
    page, hook = "docs/getting-started.md", receivers.http("anything")
    assert_replays(lab, page, REDIS_URL=redis.url, ALERT_URL=hook.url)
    trial, *alerts = hook.bodies
    shown = [json.loads(text) for _, text in blocks(page, "json")]
    assert trial["data"]["event"] == "test" and len(alerts) == len(shown) == 2, alerts
    for excerpt, alert in zip(shown, alerts):
        assert is_excerpt(excerpt, alert), alert


def test_the_json_in_commands_is_that_of_the_readmes_example(lab):
    play(lab, "README.md")
    (lab.folder,) = lab.folder.glob("tmp.*")
    ((_, shown),) = blocks("docs/commands.md", "json")
    table = lab.run("-c", "odsrecon.conf").table
    assert is_excerpt(json.loads(shown), table), table


def prose(page):
    return FENCED_BLOCK.sub("", page.read_text())


def anchors(page):
    """The anchors that GitHub gives a page's headings. A repeated one gets -1, -2 and so on."""
    names = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
             for heading in re.findall(r"(?m)^#+ (.*)", prose(page))]
    return {f"{name}-{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)}


def test_every_relative_link_and_anchor_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)\s:]+)\)", prose(page))]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.name}: {link}")
    assert links and not broken


def test_the_readme_links_to_every_page():
    assert not [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in PAGES[0].read_text()]
