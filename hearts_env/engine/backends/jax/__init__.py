"""The rules and compiled players as pure JAX functions of one table.

A function of the dialect is called once, with nodes in place of its values. That records a graph,
in which a branch is a choice between two results and a loop is one node. JAX traces the graph.
"""
