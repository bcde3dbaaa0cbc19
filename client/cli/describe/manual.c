#include "describe/manual.h"

#include <stdio.h>

static const char introduction[] =
    "# Modifiers\n"
    "\n"
    "<!-- Made from the settings tables by `./dev docs`. Edit those, not this page. -->\n"
    "\n"
    "A stack entry holds one type's settings under the type's name, and the common settings "
    "beside\n"
    "that; [files.md](files.md) has the rest of the file. A dot in a path steps into a group, and\n"
    "`*` stands for an index into a list. A *live* setting can be bound to a variable or tweened.\n"
    "The range of a vector holds for each part, that of a curve for its values, and that of a "
    "list\n"
    "for its length. `sinew describe` prints the same tables as JSON.\n"
    "\n";

/* A bar or a line break would end the cell. */
static void print_last_cell(const char *text)
{
    for (; *text; text++) {
        if (*text == '|') {
            putchar('\\');
        }
        putchar(*text == '\n' ? ' ' : *text);
    }
    puts(" |");
}

static void print_numbers(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf("%s%.7g", i == 0 ? "[" : ", ", numbers[i]);
    }
    putchar(']');
}

static void print_default(const sinew_row_info *row)
{
    const sinew_value *value = &row->initial;
    if (row->required) {
        fputs("required", stdout);
    } else if (value->kind == SINEW_VALUE_BOOL) {
        fputs(value->boolean ? "true" : "false", stdout);
    } else if (value->kind == SINEW_VALUE_NUMBER) {
        printf("%.7g", value->number);
    } else if (value->kind == SINEW_VALUE_VECTOR || value->kind == SINEW_VALUE_ROTATION) {
        print_numbers(value->numbers, value->kind == SINEW_VALUE_VECTOR ? 3 : 4);
    } else if (value->kind == SINEW_VALUE_TEXT) {
        printf("`%s`", value->text);
    }
}

static void print_range(const sinew_row_info *row)
{
    for (size_t i = 0; i < row->choice_count; i++) {
        printf("%s`%s`", i == 0 ? "" : ", ", row->choices[i]);
    }
    if (row->has_range && row->choice_count == 0) {
        printf("%.7g to %.7g", row->min, row->max);
    }
}

static void print_row(void *context, const sinew_row_info *row)
{
    (void)context;
    printf("| `%s` | %s%s%s%s | ", row->path, row->live ? "live " : "",
           sinew_row_kind_name(row->kind), row->unit[0] ? ", " : "", row->unit);
    print_default(row);
    fputs(" | ", stdout);
    print_range(row);
    fputs(" | ", stdout);
    print_last_cell(row->meaning);
}

static void print_settings(const sinew_row *rows)
{
    if (rows && rows->name) {
        puts("\n| Setting | Kind | Default | Range | Meaning |\n|---|---|---|---|---|");
        sinew_describe(rows, print_row, NULL);
    }
}

static void print_readouts(const sinew_state_field *fields)
{
    bool first = true;
    for (const sinew_state_field *field = fields; field && field->name; field++) {
        if (field->meaning) {
            printf("%s| `%s` | ", first ? "\n| Readout | Meaning |\n|---|---|\n" : "", field->name);
            print_last_cell(field->meaning);
            first = false;
        }
    }
}

void sinew_print_manual_section(const sinew_modifier_type *type)
{
    printf("## %s\n", type->name);
    if (type->meaning) {
        printf("\n%s\n", type->meaning);
    }
    print_settings(type->rows);
    print_readouts(type->state_fields);
    if (type->example) {
        printf("\n```json\n{\"%s\": %s}\n```\n", type->name, type->example);
    }
}

void sinew_print_manual(const sinew_modifier_type *const *types, size_t count)
{
    fputs(introduction, stdout);
    for (size_t i = 0; i < count; i++) {
        printf("- [%s](#%s)\n", types[i]->name, types[i]->name);
    }
    puts("\n## Common settings");
    print_settings(sinew_common_rows());
    for (size_t i = 0; i < count; i++) {
        putchar('\n');
        sinew_print_manual_section(types[i]);
    }
}
