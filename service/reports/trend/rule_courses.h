/* The analysis of broken rules. It gives an array, with an object for each rule that was broken in the window. */
#pragma once

#include "service/reports/trend/analyses.h"

TableAnalysis analyse_rules;
