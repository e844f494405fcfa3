#include "checks/model/request.h"

CheckRequest check_request_default(const TableSpec *table, const Partition *partition)
{
    return (CheckRequest){.table = table, .partition = partition, .level = table->level, .signal_rows = COUNT_UNKNOWN};
}
