"""`jobs` caps every query that makes a server read rows, over all tables and both sides."""

import pytest

pytestmark = pytest.mark.threaded

# Each query holds one of two seats for a while, and fails if both are taken.
TABLES = """create function seated() returns bool language plpgsql as $$ begin
      for seat in 1..2 loop
        if pg_try_advisory_lock(seat) then
          perform pg_sleep(0.2);
          return pg_advisory_unlock(seat);
        end if;
      end loop;
      raise 'three queries at once';
    end $$;
    create table a as select id, id v from generate_series(1, 3000) id;
    alter table a add primary key (id);
    create table b (like a including all); insert into b select * from a; analyze"""
FILTERS = 'source_where = "(select seated())"; target_where = "(select seated())";'


@pytest.mark.parametrize("settings, method", [
    ('level = "L1";', "count"),
    ('level = "L3"; stop_on_count = "5%";', "stream"),
    ('level = "L3"; slice_rows = 700;', "stream"),
    ('level = "L3"; method = "pushdown";', "pushdown"),
], ids=["counts", "counts before rows", "finding where to slice", "pushdown"])
def test_two_jobs_run_at_most_two_queries(lab, settings, method):
    database = lab.database("postgresql", TABLES)
    lab.configure(database, database, '{ name = "a"; }, { name = "b"; }', top="jobs = 2;",
                  defaults=f"{FILTERS} {settings}")
    tables = lab.run().json["tables"]
    assert [(table["status"], table["method"], table["error"]) for table in tables] == [("match", method, None)] * 2
