from app.billing.writing import writing

NORMAL, FULL = 1, 2


def test_a_change_to_money_waits_for_the_disk_and_a_later_click_does_not(runtime):
    with writing(runtime, 1) as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == FULL
        used = connection.connection.driver_connection
    assert used.execute("PRAGMA synchronous").fetchone() == (NORMAL,)
