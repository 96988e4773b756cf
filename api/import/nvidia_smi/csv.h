/* The cells of a line of CSV. */
#ifndef API_IMPORT_CSV_H
#define API_IMPORT_CSV_H

/*
 * Cuts the cell at *rest off in place, and moves on. *rest becomes NULL after the last. A cell
 * loses its quotes, and the blanks around it.
 */
char *api_next_cell(char **rest, char separator);

#endif
