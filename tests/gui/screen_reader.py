"""A stand-in for a screen reader, run by the Python that has pyatspi. It prints lines of JSON.

screen_reader.py controls   the role, name and extents of everything that is showing
screen_reader.py listen     what is announced, until it is ended
"""
import json
import sys

import pyatspi

# A table has a child for every cell.
LEAVES = {"table", "tree table"}


def print_controls(node):
    state, role = node.getState(), node.getRoleName()
    if not state.contains(pyatspi.STATE_SHOWING):
        return
    labels = [relation.getTarget(0).name for relation in node.getRelationSet()
              if relation.getRelationType() == pyatspi.RELATION_LABELLED_BY]
    print(json.dumps({"role": role, "name": node.name or "".join(labels),
                      "focusable": state.contains(pyatspi.STATE_FOCUSABLE),
                      "extents": list(node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS))}))
    for child in [] if role in LEAVES else filter(None, node):
        print_controls(child)


def print_event(event):
    print(json.dumps([event.type.split(":")[-1], event.source.name, event.any_data]), flush=True)


if sys.argv[1] == "controls":
    for application in pyatspi.Registry.getDesktop(0):
        for window in application:
            print_controls(window)
else:
    pyatspi.Registry.registerEventListener(print_event, "object:property-change:accessible-description",
                                           "object:announcement")
    print("[]", flush=True)
    pyatspi.Registry.start()
