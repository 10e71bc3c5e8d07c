# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Random walks that are counted as they go. `graphs/_counting.py` says what is counted."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from bits cimport mix


cdef inline int64_t edge_at(const double *bounds, int64_t first, int64_t stop, double place) noexcept nogil:
    cdef int64_t middle
    while stop - first > 1:
        middle = (first + stop) >> 1
        if bounds[middle] <= place:
            first = middle
        else:
            stop = middle
    return first


def walk(
    const int64_t[::1] starts not None,
    const int32_t[::1] targets not None,
    const double[::1] weights not None,
    const double[::1] bounds not None,
    const double[::1] going_on not None,
    const double[::1] step_weights not None,
    const int64_t[::1] edges not None,
    int n_walks,
    uint64_t seed,
    int64_t[::1] ends not None,
    int32_t[::1] visited not None,
    double[::1] amounts not None,
):
    """List where the walks that begin with each of `edges` go, and return how many edges there was room for.

    The graph is in compressed rows, which the caller has checked. Edge e is taken from its node with a probability in
    proportion to ``bounds[e + 1] - bounds[e]``, and `going_on` is 0 at a node without edges. The visits of ``edges[i]``
    are written up to ``ends[i]``.

    A walk is read off one number: each choice takes the part of the range that the number is in, and stretches that
    part to be the next range. Evenly spaced numbers thus give walks that are spread evenly at every step.
    """
    cdef Py_ssize_t n_done = 0, n_visits = 0, n_steps = step_weights.shape[0], step
    cdef int64_t first_edge, edge
    cdef int32_t node
    cdef int number
    cdef double offset, draw, low
    with nogil:
        while n_done < edges.shape[0] and n_visits + 1 + n_walks * (n_steps - 1) <= visited.shape[0]:
            first_edge = edges[n_done]
            visited[n_visits], amounts[n_visits] = targets[first_edge], weights[first_edge] * step_weights[0]
            n_visits += 1
            offset = (mix(mix(seed) + first_edge) >> 11) / 9007199254740992.0
            for number in range(n_walks):
                node, draw = targets[first_edge], (number + offset) / n_walks
                if not draw < going_on[node]:
                    break  # So would all later walks.
                for step in range(1, n_steps):
                    if not 0 <= draw < going_on[node]:
                        break
                    low = bounds[starts[node]]
                    draw = low + draw / going_on[node] * (bounds[starts[node + 1]] - low)
                    edge = edge_at(&bounds[0], starts[node], starts[node + 1], draw)
                    node, draw = targets[edge], (draw - bounds[edge]) / (bounds[edge + 1] - bounds[edge])
                    visited[n_visits], amounts[n_visits] = node, weights[first_edge] * step_weights[step] / n_walks
                    n_visits += 1
            ends[n_done] = n_visits
            n_done += 1
    return n_done
