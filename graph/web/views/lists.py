"""The lists of entities and relations, and an entity's own page."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from accounts.actor import Actor
from accounts.common.pagination import page_of
from accounts.errors import InvalidError
from accounts.sessions import page
from accounts.visibility import Layer
from graph.queries import lookup, questions
from graph.queries.brief import brief
from graph.queries.misfits import misfits
from graph.web import display, forms
from graph.web.highlight import Marks
from memories.models import Memory
from memories.queue import backlog

SUGGESTIONS = 8
EVENTS = 60


def progress(actor: Actor) -> dict[str, Any]:
    """What an empty page needs in order to tell "nothing yet" from "still processing"."""
    return {"backlog": backlog(actor=actor), "has_memories": Memory.objects.visible_to(actor).exists}


def listed(value: str) -> list[str]:
    return [value] if value else []


@page
def entities(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, context = forms.EntityFilterForm(actor, request.GET), progress(actor)
    if form.is_valid():
        asked = form.cleaned_data
        found = lookup.find_entities(actor=actor, q=asked["q"], types=listed(asked["type"]), as_of=asked["as_of"])
        context |= {"page": page_of(request, found), "as_of": asked["as_of"]}
    return render(request, "graph/entities.html", {"form": form, **context}, status=form.status)


@page
def suggestions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = forms.EntityFilterForm(actor, request.GET)
    found = []
    if form.is_valid():
        asked = form.cleaned_data
        found = list(lookup.find_entities(actor=actor, q=asked["q"], as_of=asked["as_of"])[:SUGGESTIONS])
    results = [
        {"id": e.id, "name": e.name, "type": e.type, "group": e.group, "shape": display.SHAPES[e.type]} for e in found
    ]
    return JsonResponse({"results": results})


@page
def relations(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, context = forms.RelationFilterForm(actor, request.GET), progress(actor)
    if form.is_valid():
        asked = form.cleaned_data
        ends = {name: asked[name].id for name in ("source", "target", "entity") if asked[name]}
        found = lookup.find_relations(
            actor=actor, types=listed(asked["type"]), as_of=asked["as_of"], history=asked["history"], **ends
        )
        rows = page_of(request, found.order_by("-since", "id"))
        shown = lookup.with_ends(actor, rows)
        marks = Marks.of(actor, relations=shown)
        context |= {"page": rows, "relations": shown, "marks": marks, "as_of": asked["as_of"]}
    return render(request, "graph/relations.html", {"form": form, **context}, status=form.status)


def _entity(request: HttpRequest, actor: Actor, entity_id: UUID, *, relations: int, memories: int) -> dict[str, Any]:
    found, form = lookup.get_entity(actor=actor, entity=entity_id), forms.DayForm(actor, request.GET)
    if not form.is_valid():
        raise InvalidError("The date must be like 2026-03-01, in a year from 1000 to 8999.")
    as_of = form.cleaned_data["as_of"]
    held = lookup.relations_at(actor, as_of).touching([found.id])
    shown = lookup.with_ends(actor, held.order_by("-since", "id")[:relations])
    rows = page_of(request, lookup.entity_memories(actor=actor, entity=found, as_of=as_of), memories)
    return {
        "entity": found,
        "form": form,
        "as_of": as_of,
        "relations": shown,
        "misfits": misfits(Layer.of(actor), [found.id]),
        "relation_count": held.count(),
        "page": rows,
        "marks": Marks.of(actor, memories=rows, relations=shown),
    }


@page
def entity(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponse:
    context = _entity(request, actor, entity_id, relations=60, memories=20)
    events = questions.timeline(actor=actor, entity=context["entity"], as_of=context["as_of"], most=EVENTS)
    summary = brief(actor=actor, entity=context["entity"], events=events, as_of=context["as_of"])
    return render(request, "graph/entity.html", {"events": events, "summary": summary, **context})


@page
def panel(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponse:
    """The picture's side panel: the parts of an entity's page, without the frame."""
    return render(request, "graph/panel.html", _entity(request, actor, entity_id, relations=40, memories=8))
