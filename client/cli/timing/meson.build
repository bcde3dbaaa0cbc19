# Clocks, a latency histogram and side threads. These are all headers.
