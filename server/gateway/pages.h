/* The viewer and the assets: where they are, and on what terms a browser gets them. */
#ifndef SINEW_SERVER_PAGES_H
#define SINEW_SERVER_PAGES_H

#include "gateway/download.h"
#include "gateway/http_routes.h"

/* For SINEW_PAGE_VIEWER or SINEW_PAGE_ASSET. False if no file could have that path. */
bool sinew_pages_find_file(const sinew_config *config, const sinew_site *site, sinew_page page,
                           const sinew_http_head *request, sinew_file_request *file_request);

/* What the viewer needs to know of the settings, as JSON. False if out of memory. */
bool sinew_pages_print_settings(const sinew_config *config, sinew_bytes *text);

#endif
