"""`brain up` as real processes."""

import signal
import socket

import psutil
import pytest

from tests.support.processes import MANAGE, Installation, alive, free_port, wait_until


@pytest.fixture
def brain(tmp_path):
    with Installation(tmp_path).migrated() as installation:
        yield installation


def child(supervisor, word):
    return next((process for process in alive(supervisor.children()) if word in process.cmdline()), None)


def maps(process):
    try:
        return process.memory_maps()
    except psutil.NoSuchProcess:
        return []


def wait_for_workers(supervisor):
    wait_until(lambda: (cluster := child(supervisor, "worker")) and len(cluster.children(recursive=True)) >= 3)


def test_only_the_first_start_prints_a_link_and_a_stop_leaves_nothing(brain):
    for stop, first in [(signal.SIGTERM, True), (signal.SIGINT, False)]:
        supervisor = brain.up()
        assert brain.address.is_healthy()
        assert (f"{brain.address.url}/login/" in brain.log.read_text()) is first
        wait_for_workers(supervisor)
        processes = supervisor.children(recursive=True)

        supervisor.send_signal(stop)

        assert supervisor.wait(60) == 0
        assert not alive(processes)
        assert "Traceback" not in brain.log.read_text()


def test_commands_work_beside_it_but_a_second_one_is_refused(brain):
    brain.up()

    second = brain.run("up", f"--port={free_port()}")
    login = brain.run("login")

    assert second.returncode == 1
    assert second.stderr.startswith(f"Error: Brain is already running at {brain.address.url}: ")
    assert login.stdout.startswith(f"{brain.address.url}/login/")
    assert brain.address.is_healthy()


def test_killed_children_are_replaced_and_killing_the_supervisor_leaves_nothing(brain):
    supervisor = brain.up()
    wait_for_workers(supervisor)
    victims = [child(supervisor, word) for word in ("web", "worker", "brain.runtime.keeper")]
    originals = supervisor.children(recursive=True)

    for victim in victims:
        victim.kill()

    wait_until(lambda: not alive(originals))
    wait_until(brain.address.is_healthy)
    wait_for_workers(supervisor)
    replacements = supervisor.children(recursive=True)

    supervisor.kill()

    wait_until(lambda: not alive(replacements))


def test_it_outlives_the_command_that_started_the_database(brain):
    shell = brain.start("shell", "--command=input()", program=MANAGE)
    wait_until(brain.database_is_running)
    supervisor = brain.up()

    shell.communicate(b"\n", timeout=60)

    assert shell.returncode == 0
    assert brain.address.is_healthy()
    supervisor.terminate()
    supervisor.wait(60)
    assert not brain.database_is_running()


def test_a_taken_port_is_refused_in_one_sentence(brain):
    with socket.create_server((brain.address.host, brain.address.port)):
        result = brain.run("up", f"--port={brain.address.port}")

    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    assert sentence.startswith(f"Error: Port {brain.address.port} is taken: ")


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux lists the files that a process has mapped.")
def test_idle_workers_give_their_models_back_and_new_ones_take_the_next_note(brain):
    supervisor = brain.up()
    wait_for_workers(supervisor)
    cluster = child(supervisor, "worker")

    def reading():
        return [each for each in alive(cluster.children()) if any("extractor" in m.path for m in maps(each))]

    assert brain.run("remember", "Billing is built with PostgreSQL.").returncode == 0
    wait_until(reading)
    wait_until(lambda: not reading())
    assert brain.run("remember", "Search is built with Redis.").returncode == 0

    wait_until(reading)
    assert cluster.is_running()
    assert "reincarnated" not in brain.log.read_text()
