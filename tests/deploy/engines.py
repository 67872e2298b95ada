"""The programs that an exported model is checked with. PostgreSQL gets a server of its own, without a network port."""

import contextlib
import csv
import glob
import io
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator

ASSAY = os.path.abspath(sys.argv[1])
Rows = list[list[str]]


def output(command: list[str], given: str = "") -> str:
    ending = subprocess.run(command, input=given, capture_output=True, text=True)
    if ending.returncode != 0:
        raise RuntimeError(f"{command}: {ending.stderr}")
    return ending.stdout


def assay(*arguments: str) -> str:
    return output([ASSAY, *arguments, "-q"])


def rows_of(text: str) -> Rows:
    return list(csv.reader(io.StringIO(text)))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(cell: str) -> str:
    return "'" + cell.replace("'", "''") + "'" if cell else "NULL"


def execute(engine: str, sql: str) -> str:
    """The answer as the database's own tool exports it: CSV with a header."""
    if engine == "sqlite":
        return output(["sqlite3", "-bail", "-csv", "-header", "test.db"], sql)
    return output(["psql", "-X", "-q", "--csv", "-v", "ON_ERROR_STOP=1"], sql)


def store(engine: str, types: dict[str, str], rows: Rows) -> None:
    columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    execute(engine, f"DROP TABLE IF EXISTS data; CREATE TABLE data({columns}); INSERT INTO data VALUES {values};")


def same(ours: str, theirs: object) -> bool:
    try:
        return math.isclose(float(ours), float(str(theirs)), rel_tol=1e-9, abs_tol=1e-11)
    except ValueError:
        return ours == theirs


@contextlib.contextmanager
def postgresql_server() -> Iterator[None]:
    # Debian keeps the server's programs off the path, and the server refuses to run as root.
    path = os.pathsep.join([*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])
    control = shutil.which("pg_ctl", path=path) or "pg_ctl"
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*arguments: str) -> None:
            subprocess.run([control, "-s", "-D", "data", *arguments], check=True, user=user, cwd=folder)

        pg_ctl("initdb", "-o", "-U assay -A trust -E UTF8 --locale C.UTF-8 --no-sync")
        pg_ctl("start", "-l", "log", "-o", f"-k {folder} -h '' -F")
        os.environ.update(PGHOST=folder, PGUSER="assay", PGDATABASE="postgres", PGCLIENTENCODING="UTF8")
        try:
            yield
        finally:
            pg_ctl("stop", "-m", "immediate")


@contextlib.contextmanager
def workplace(engine: str) -> Iterator[None]:
    """An empty folder to work in, and the engine ready for use."""
    server = postgresql_server() if engine == "postgresql" else contextlib.nullcontext()
    with tempfile.TemporaryDirectory() as folder, server:
        os.chdir(folder)
        yield
