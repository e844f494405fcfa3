"""`odsrecon serve` as a process."""


def test_it_answers_healthz_to_anybody_and_nothing_else(shop, console):
    shop.configure('{ name = "orders"; }')
    console.start()
    assert console.get("/healthz", user=None).json == {"status": "ok"}
    assert console.get("/api/v1/nothing", user=None).status == 401
    assert console.get("/api/v1/nothing").status == 404
