/* How fast one end may send datagrams. A radio link loses packets without being full, so it goes
 * mainly by the queue that shows in the round trip, and by loss only when that is heavy. */
#ifndef SINEW_LINK_CONGESTION_H
#define SINEW_LINK_CONGESTION_H

#include <sinew/base.h>

typedef struct sinew_congestion {
    double round_trip, deviation; /* Moving means, in seconds; 0 until the first sample. */
    double loss;                  /* The moving share of datagrams that are lost. */

    double rate;                /* Bytes a second. */
    double credit, credited_at; /* Bytes that could go at that time; a debt if negative. */

    double base_trip; /* The round trip without a queue of our making. */
    double peak_trip; /* The worst period's, during the present run of cuts. */
    unsigned cuts;    /* At most one in each round trip is counted. */
    double cut_at;

    /* The rate changes once in each period. */
    struct sinew_congestion_period {
        double began, least_trip;
        double arrived, lost; /* Bytes. */
    } period;
} sinew_congestion;

sinew_congestion sinew_congestion_begin(double now);

/* For a sender that does not keep to the rate by itself. One message may overdraw the credit. */
bool sinew_congestion_has_credit(const sinew_congestion *self, double now);
void sinew_congestion_spend(sinew_congestion *self, size_t size, double now);

/* For each acknowledgement: its round trip, each datagram that it settles, and then the rate. */
void sinew_congestion_note_trip(sinew_congestion *self, double seconds);
void sinew_congestion_note_fate(sinew_congestion *self, size_t size, bool has_arrived);
void sinew_congestion_adjust(sinew_congestion *self, double now);

/* After a time in which the rate was not put to the test. */
void sinew_congestion_restart_period(sinew_congestion *self, double now);

#endif
