#include "checks/verdict/unusual_size.h"

#include <math.h>

enum { MIN_ROWS_OFF = 10, STANDARD_DEVIATIONS = 4 };

/* A count of independent events is Poisson: its standard deviation is the square root of its mean. */
bool size_differs_beyond_chance(double rows, double usual)
{
    return fabs(rows - usual) > fmax(MIN_ROWS_OFF, STANDARD_DEVIATIONS * sqrt(usual));
}
