/* The error domain, which any thread may be the first to use. */
#include "common/error.h"
#include "tests/unit/unit.h"

/* Nothing in this program may use the domain before this test does. */
TEST(the_domain_is_registered_before_its_first_use)
{
    const GQuark registered = g_quark_try_string("ReconError");
    assert_int_equal(registered, RECON_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_domain_is_registered_before_its_first_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
