"""A nightly sync that signals odsrecon, and a report that waits for the verdict. `odsrecon tick` does the checking."""

from datetime import datetime

from airflow import DAG
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.bash import BashSensor

PARTITION = "orders --date {{ macros.ds_add(ds, -1) }}"

with DAG("orders", start_date=datetime(2026, 1, 1), schedule="30 0 * * *", catchup=False):
    sync = BashOperator(
        task_id="sync",
        bash_command=f"""
            set -e
            started=$(date -u +%FT%TZ)
            odsrecon signal {PARTITION} --running
            sync-orders || {{ odsrecon signal {PARTITION} --failed; exit 1; }}
            odsrecon signal {PARTITION} --as-of "$started"
        """,
    )
    # 75 means not ready, so the sensor asks again. 1 (differs) and 2 (could not be checked) fail the task.
    gate = BashSensor(
        task_id="gate",
        bash_command=f"odsrecon gate {PARTITION}",
        retry_exit_code=75,
        mode="reschedule",
        poke_interval=60,
        timeout=4 * 3600,
    )
    report = BashOperator(task_id="report", bash_command="build-report")

    sync >> gate >> report
