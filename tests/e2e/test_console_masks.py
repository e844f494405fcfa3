"""A mask also hides what was recorded before it was set."""

from lab import DAY
from shop import NIGHT, at

KEY, RULE_KEY, PHONE, GROUP, AMOUNT, LATEST = "81726354", "91726355", "555-0199", "g-north", "735192846", "13:57:41"
PARTITION = f"/tables/t/partitions/{DAY}"


def test_a_new_mask_hides_the_values_of_earlier_checks(shop, lab, console):
    shop.both(f"""create table t (id int primary key, dt text, phone text, region text, amount int, seen timestamp,
                                  note text);
                  insert into t values ({KEY}, '{DAY}', '{PHONE}', '{GROUP}', {AMOUNT}, '{DAY} {LATEST}', 'unmasked'),
                                       ({RULE_KEY}, '{DAY}', null, '{GROUP}', 0, '{DAY} {LATEST}', '')""")
    shop.target.sql(f"update t set phone = '', amount = 0, note = '' where id = {KEY}")
    entry = """name = "t"; level = "L3"; sums = ["amount"]; group_by = ["region"]; quantiles = [0.99];
               updated_column = "seen"; rules = ( { check = "not_null"; column = "phone"; } );"""

    def shown(masks):
        shop.configure(f"{{ {entry} {masks} }}")
        if not masks:
            assert lab.run(**at(NIGHT)).code == 1
        console.start()
        replies = [console.get(path) for path in (PARTITION, PARTITION + "/rows.csv", "/api/v1" + PARTITION)]
        console.stop()
        assert all("unmasked" in reply.text for reply in replies)
        text = "".join(reply.text for reply in replies)
        return [value for value in (KEY, RULE_KEY, PHONE, GROUP, AMOUNT, LATEST) if value in text]

    assert len(shown("")) == 6
    assert shown('mask_columns = ["id", "Phone", "region", "amount", "seen"];') == []
