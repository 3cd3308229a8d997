"""Real commands in real sandboxes, with this machine's /usr as the toolchain."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from retinue.sandbox import commands
from retinue.sandbox.datatypes import CommandResult, DoesNotFit, Limits, Unavailable
from retinue.sandbox.files import MAX_SKIPPED
from tests.support.sandboxes import needs_sandbox
from tests.support.waiting import eventually

HOST = Path("/")
MB = 2**20


@pytest.fixture(scope="module", autouse=True)
def sandbox_works():
    needs_sandbox("python3")


def run(command, files=None, *, folders=(), abandoned=lambda: False, toolchain=HOST, **limits):
    given = iter((files or {}).items())
    return commands.run(
        command, given, folders=folders, toolchain=toolchain, limits=Limits(**limits), abandoned=abandoned
    )


def python(code):
    return f"python3 -c {shlex.quote(code)}"


def sleepers(name):
    """The host's view of the processes that `exec -a NAME sleep` started."""
    return [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [""])[0] == name]


@pytest.fixture
def name():
    return f"mark-{uuid.uuid4().hex}"


def test_a_command_works_on_the_given_files_and_only_its_changes_come_back():
    files = {"bin/go": b"#!/bin/sh\necho went", "same": b"1", "edited": b"old", "gone/é.txt": b"x", "touched": b"t"}
    command = "pwd; bin/go; cat; echo oops >/dev/stderr; printf new >edited; rm -r gone; touch touched out/a/b; exit 3"
    outcome = run(command, files, folders=["out/a"])
    assert outcome == CommandResult(
        3, None, b"/workspace\nwent\noops\n", {"edited": b"new", "out/a/b": b""}, ["gone/é.txt"], {}
    )


def test_a_long_command_runs_and_is_not_in_the_hosts_process_list(name):
    lists = []

    def look():
        lists.append([" ".join(child.info["cmdline"] or []) for child in psutil.process_iter(["cmdline"])])

    outcome = run(f"# {name} {'x' * 100_000}\nsleep 0.1; [[ $0 ]] && echo bash", abandoned=look)
    assert outcome.output == b"bash\n"
    assert any("bwrap" in line for line in lists[0])
    assert not any(name in line for lines in lists for line in lines)


def test_the_hosts_files_variables_and_processes_are_out_of_sight(tmp_path, monkeypatch, name):
    monkeypatch.setenv("OUR_SECRET", name)
    (tmp_path / "secret").write_text(name)
    with (tmp_path / "secret").open() as secret:
        os.set_inheritable(secret.fileno(), True)
        outcome = run(
            f"cat {tmp_path}/secret /proc/*/environ /proc/*/cmdline >seen 2>&1; ls / >root; ls /proc/self/fd >fds;"
            "echo /proc/[0-9]* >pids; compgen -e >env; echo $(whoami) $HOSTNAME; grep CapEff /proc/self/status"
        )
    seen = {path: text.decode() for path, text in outcome.changed.items()}
    assert "secret: No such file" in seen["seen"]
    assert name not in seen["seen"]
    assert {"usr", "etc", "workspace"} <= set(seen["root"].split())
    assert not {"home", "root", "var", "opt", "sys"} & set(seen["root"].split())
    assert seen["fds"].split() == ["0", "1", "2", "3"]
    assert len(seen["pids"].split()) == 2
    assert set(seen["env"].split()) - {"PWD", "SHLVL"} == {"PATH", "HOME", "TMPDIR", "LANG"}
    assert outcome.output == b"agent sandbox\nCapEff:\t0000000000000000\n"


def test_only_three_folders_take_files_and_none_outlasts_the_command():
    mounts = "for path in $(cut -d' ' -f2 /proc/mounts); do touch $path/x 2>/dev/null && echo $path;"
    assert run(f"{mounts} done").output.split() == [b"/workspace", b"/tmp", b"/dev/shm"]
    assert run("find /workspace /tmp /dev/shm -type f").output == b""


def test_the_only_network_is_a_loopback_of_its_own():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = ours.getsockname()
        socket.create_connection(address).close()
        code = f"""
import errno, socket
print([name for _, name in socket.if_nameindex()], errno.errorcode[socket.socket().connect_ex({address})])
own = socket.create_server({address})
print(socket.socket().connect_ex(("localhost", {address[1]})))
"""
        assert run(python(code)).output == b"['lo'] ECONNREFUSED\n0\n"


def test_what_no_namespace_covers_is_refused():
    code = """
import ctypes, errno, socket
libc = ctypes.CDLL(None, use_errno=True)
for call in (lambda: libc.socket(socket.AF_VSOCK, socket.SOCK_STREAM, 0), lambda: libc.ptrace(0, 0, 0, 0)):
    print(call(), errno.errorcode[ctypes.get_errno()])
"""
    assert run(python(code)).output == b"-1 EAFNOSUPPORT\n-1 ENOSYS\n"
    assert b"unshare failed" in run("unshare --user true").output
    outcome = run("echo 0 >/proc/self/oom_score_adj; cat /proc/self/oom_score_adj")
    assert outcome.output.endswith(b"Read-only file system\n1000\n")


def test_sandboxes_at_the_same_time_share_no_files_ports_or_count_of_processes():
    all_made, descriptors = threading.Barrier(4), psutil.Process().num_fds()
    code = "import socket, time; server = socket.create_server(('127.0.0.1', 8000)); time.sleep(0.5)"

    def work(n):
        def files():
            all_made.wait(60)
            yield f"file-{n}", b""

        command = f"touch /tmp/tmp-{n}; for i in 1 2 3 4; do sleep 9 & done; {python(code)} && echo * /tmp/tmp-*"
        return commands.run(command, files(), toolchain=HOST, limits=Limits(processes=8)).output.decode()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(4))) == [f"file-{n} /tmp/tmp-{n}\n" for n in range(4)]
    assert psutil.Process().num_fds() < descriptors + 4


def test_a_command_is_stopped_on_time_and_its_work_so_far_comes_back():
    outcome = run("trap '' TERM; echo begun; echo half >work; exec >&- 2>&-; sleep 600", seconds=1)
    assert outcome == CommandResult(None, "time", b"begun\n", {"work": b"half\n"}, [], {})


def test_a_command_that_reads_its_own_output_is_still_stopped():
    assert run("cat </dev/stdout >/dev/null & while :; do echo; done", seconds=0.5).stopped_by == "time"


def test_an_abandoned_command_is_stopped_or_never_started(name):
    outcome = run(f"touch begun; exec -a {name} sleep 600", abandoned=lambda: bool(sleepers(name)))
    assert (outcome.stopped_by, outcome.changed, sleepers(name)) == ("abandoned", {"begun": b""}, [])
    assert run("touch begun", abandoned=lambda: True) == CommandResult(None, "abandoned", b"", {}, [], {})


def test_background_processes_end_with_the_command(name):
    outcome = run(f"setsid bash -c 'touch up; exec -a {name} sleep 600' & until test -e up; do :; done; sleep 0.1")
    assert (outcome.exit_code, sleepers(name)) == (0, [])


def test_a_failure_in_the_caller_leaves_no_process(name):
    with pytest.raises(ZeroDivisionError):
        run(f"exec -a {name} sleep 600", abandoned=lambda: sleepers(name) and 1 / 0)
    assert sleepers(name) == []


def test_a_sandbox_is_never_root_and_dies_with_its_worker(name):
    code = f"from tests.sandbox.test_sandbox import run; run('exec -a {name} sleep 600')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2]) as worker:
        try:
            [sleeper] = eventually(lambda: sleepers(name))
            assert 0 not in (*sleeper.uids(), *sleeper.gids())
        finally:
            worker.kill()
    eventually(lambda: not sleepers(name))


def test_output_is_cut_at_its_limit():
    outcome = run("yes", output_bytes=1000)
    assert (outcome.exit_code, outcome.stopped_by, outcome.output) == (None, "output", b"y\n" * 500)
    assert run("yes | head -c 1000", output_bytes=1000).exit_code == 0


@pytest.mark.parametrize(
    "code",
    [
        "os.fork(); os.fork(); held = b'x' * 30 * 2**20",
        "held = mmap.mmap(-1, 100 * 2**20); [held.write(b'x' * 2**20) for _ in range(100)]",
        "[os.mknod(f'/tmp/{n}') for n in range(100_000)]",
    ],
    ids=["in several processes", "shared", "in empty files"],
)
def test_too_much_memory_stops_a_command(code):
    outcome = run(python(f"import mmap, os, time; {code}; time.sleep(600)"), memory_bytes=80 * MB, seconds=30)
    assert (outcome.exit_code, outcome.stopped_by) == (None, "memory")


def test_memory_that_is_only_reserved_is_free_and_what_forks_share_counts_once():
    code = "held = mmap.mmap(-1, 2**30), b'x' * 40 * 2**20; os.fork(); os.fork(); time.sleep(0.5)"
    assert run(python(f"import mmap, os, time; {code}"), memory_bytes=80 * MB).exit_code == 0


def test_processes_and_threads_are_limited():
    code = """
import threading, time
try:
    for _ in range(100):
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()
except RuntimeError:
    print(threading.active_count())
"""
    outcome = run(f"ulimit -u 1000 2>/dev/null; {python(code)}", processes=20)
    assert 15 < int(outcome.output) < 20


@pytest.mark.parametrize("folder", ["/workspace", "/tmp", "/dev/shm"])
def test_each_writable_folder_fills_up(folder):
    outcome = run(f"head -c 3M /dev/zero >{folder}/big; stat -c %s {folder}/big", disk_bytes=MB)
    assert outcome.output.endswith(b"No space left on device\n1048576\n")


def test_given_files_must_fit_and_stay_within_the_working_folder():
    assert run("true", {"a": bytes(MB)}, disk_bytes=MB).exit_code == 0
    with pytest.raises(DoesNotFit):
        run("true", {"a": bytes(MB), "b": b"1"}, disk_bytes=MB)
    with pytest.raises(ValueError, match="not within"):
        run("true", {"../tmp/a": b""})


def test_links_are_never_followed_and_odd_files_are_skipped(tmp_path):
    (tmp_path / "file").write_text("the host's")
    mode = (tmp_path / "file").stat().st_mode
    command = f"""
        rm -r folder linked swapped; ln -s {tmp_path} folder; ln -s {tmp_path}/file linked
        mkdir swapped; touch swapped/in $'\\xff'; mkfifo pipe; echo more >>grown
    """
    files = {"folder/file": b"", "linked": b"", "swapped": b"", "grown": bytes(10), "large": bytes(99)}
    outcome = run(command, files, file_bytes=10)
    assert (outcome.changed, outcome.removed) == ({"swapped/in": b""}, ["folder/file", "swapped"])
    assert outcome.skipped == {
        "folder": "a symbolic link",
        "linked": "a symbolic link",
        "pipe": "a named pipe",
        "grown": "too large",
        "\\xff": "its name is not UTF-8",
    }
    assert (tmp_path / "file").stat().st_mode == mode


def test_locked_files_come_back_and_endless_nesting_does_not():
    nest = python("import os\nfor _ in range(3000): os.mkdir('d'); os.chdir('d')")
    outcome = run(f"{nest}; echo 2 >a/new; chmod 000 a/* a .", {"a/old": b"1"})
    assert (outcome.changed, outcome.removed) == ({"a/new": b"2\n"}, [])
    assert list(outcome.skipped.values()) == ["its path is too long"]


def test_sparse_files_and_hard_links_return_no_more_than_the_disk_holds():
    outcome = run("truncate -s 1T huge; truncate -s 400K a; for n in b c d; do ln a $n; done", disk_bytes=MB)
    assert list(outcome.changed.values()) == [bytes(400 * 1024)] * 2
    assert sorted(outcome.skipped.values()) == ["too large", "too many changed bytes", "too many changed bytes"]


def test_a_heap_of_new_files_does_not_crowd_out_an_edit(monkeypatch):
    command = "mkdir heap; touch heap/{1..300} top; echo >z/z/edited"
    files = {"z/z/edited": b"", "z/z/kept": b""}
    outcome = run(command, files, changed_files=3)
    assert (list(outcome.changed)[:2], len(outcome.changed)) == (["z/z/edited", "top"], 3)
    assert (len(outcome.skipped), outcome.skipped["."]) == (MAX_SKIPPED + 1, "more were skipped than are listed")

    monkeypatch.setattr("retinue.sandbox.files.MAX_NEW_ENTRIES", 10)
    outcome = run(command, files)
    assert ("z/z/edited" in outcome.changed, outcome.removed) == (True, [])
    assert outcome.skipped == {".": "too many files to look at them all"}


@pytest.fixture
def small_toolchain():
    """Has sh and no bash. Not under `tmp_path`, which only its owner can enter."""
    root = Path(subprocess.check_output(["mktemp", "-d"], text=True).strip())
    libraries = [word for word in subprocess.check_output(["ldd", "/bin/sh"], text=True).split() if word[0] == "/"]
    for path in ["/bin/sh", *libraries]:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    for path in ("usr/tool", "etc/shadow", "etc/passwd", "etc/fonts/fonts.conf", "home/key", "opt/openssl.cnf"):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("the toolchain's\n")
    (root / "etc/alternatives").symlink_to(root / "home")
    (root / "etc/ssl").symlink_to(root / "opt")
    subprocess.run(["chmod", "-R", "a+rwX", root], check=True)
    yield root
    shutil.rmtree(root)


def test_a_toolchain_shows_its_programs_read_only_and_nothing_else(small_toolchain):
    command = """
        for path in /usr/* /etc/* /etc/*/* /home/* /opt/*; do
            test -f "$path" && read -r line <$path && test "$line" = "the toolchain's" && echo $path
        done
        echo >/usr/tool
    """
    *shown, refusal = run(command, toolchain=small_toolchain).output.decode().splitlines()
    assert shown == ["/usr/tool", "/etc/fonts/fonts.conf"]
    assert refusal.endswith("Read-only file system")


def test_without_a_sandbox_nothing_runs_and_the_cause_is_named(small_toolchain, tmp_path, monkeypatch):
    command = f"echo >{small_toolchain}/ran"
    with pytest.raises(Unavailable, match="no usr folder"):
        run(command, toolchain=tmp_path)
    (small_toolchain / "bin/sh").unlink()
    with pytest.raises(Unavailable, match="/bin/sh: No such file"):
        run(command, toolchain=small_toolchain)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="no bwrap"):
        run(command)
    assert not (small_toolchain / "ran").exists()


APP = b"""
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(b"<!doctype html><form method=post><input name=item value=tea><button>Order</button></form>")

    def do_POST(self):
        with open("orders", "wb") as orders:
            orders.write(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer(b"<!doctype html><h1>Ordered</h1>")

    def answer(self, page):
        self.send_response(200), self.end_headers(), self.wfile.write(page)

ThreadingHTTPServer(("127.0.0.1", 8000), Shop).serve_forever()
"""
# Speaks the DevTools protocol over a pipe, as Playwright does.
DRIVER = rb"""
import base64, itertools, json, subprocess

browser = subprocess.Popen(
    "chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --user-data-dir=/tmp/profile --remote-debugging-pipe"
    " 3<&0 4>&1 >&2", shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
session, numbers = {}, itertools.count(1)

def until(wanted):
    while not wanted(message := json.loads(b"".join(iter(lambda: browser.stdout.read(1)[:1] or 1 / 0, b"\0")))):
        pass
    return message

def ask(method, loads=False, **params):
    number = next(numbers)
    browser.stdin.write(json.dumps({"id": number, "method": method, "params": params, **session}).encode() + b"\0")
    browser.stdin.flush()
    if loads:
        return until(lambda message: message.get("method") == "Page.loadEventFired")
    return until(lambda message: message.get("id") == number)["result"]

session = ask("Target.attachToTarget", flatten=True, **ask("Target.createTarget", url="about:blank"))
ask("Runtime.evaluate", expression="1"), ask("Page.enable")
ask("Page.navigate", loads=True, url="http://localhost:8000/")
ask("Runtime.evaluate", loads=True, expression="document.querySelector('button').click()")
open("heading", "w").write(ask("Runtime.evaluate", expression="document.body.innerText")["result"]["value"])
open("page.png", "wb").write(base64.b64decode(ask("Page.captureScreenshot")["data"]))
"""


def test_one_command_starts_an_app_and_drives_it_with_a_browser_within_the_default_limits():
    needs_sandbox("chromium")
    command = "python3 app.py & until (: </dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.05; done; python3 drive.py"
    outcome = run(command, {"app.py": APP, "drive.py": DRIVER})
    assert (outcome.exit_code, outcome.stopped_by) == (0, None), outcome.output.decode()
    assert outcome.changed.pop("page.png").startswith(b"\x89PNG")
    assert outcome.changed == {"orders": b"item=tea", "heading": b"Ordered"}
