/* unixODBC's state for the whole process. */
#pragma once

/*
 * Call before any use of libodbc or libodbcinst, from any thread. Each works out the paths of its files on first use,
 * with no lock, so threads that start together can be told that an installed driver does not exist.
 */
void odbc_manager_init(void);
