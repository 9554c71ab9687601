from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.actor import Actor
from accounts.common.pagination import page_of
from accounts.forms import errors_on
from accounts.sessions import page
from graph.web.highlight import Marks
from themes import curation, dreams, queries
from themes.forms import NameForm, chosen
from themes.models import Dream, DreamStatus, Stage
from themes.theme_map import theme_map

JOINS_SHOWN = 8
VOICES_SHOWN = 3
LOOSE_SHOWN = 5
_TICK = "Tick the memories first."
_PICK = "Choose the other theme first."


@page
def themes(request: HttpRequest, actor: Actor) -> HttpResponse:
    rows = page_of(request, queries.list_themes(actor=actor, q=request.GET.get("q", "").strip()))
    drawn = theme_map(actor=actor, themes=list(rows))
    cards = [(t, [(*voice, drawn.hues.get(voice[0], "")) for voice in drawn.shares[t.id][:VOICES_SHOWN]]) for t in rows]
    context = {"page": rows, "cards": cards, "map": drawn if len(rows) > 1 else None}
    loose = list(queries.memories_in_no_theme(actor=actor)[:LOOSE_SHOWN])
    below = {"loose": loose, "marks": Marks.of(actor, memories=loose)}
    return render(request, "themes/list.html", context | below | {"dream": dreams.list_dreams(actor=actor).first()})


@page
def no_theme(request: HttpRequest, actor: Actor) -> HttpResponse:
    rows = page_of(request, queries.memories_in_no_theme(actor=actor))
    others = list(queries.list_themes(actor=actor).order_by("name"))
    context = {"page": rows, "marks": Marks.of(actor, memories=rows), "others": others}
    return render(request, "themes/no_theme.html", context)


@page
def theme(request: HttpRequest, actor: Actor, theme_id: UUID) -> HttpResponse:
    found = queries.get_theme(actor=actor, theme_id=theme_id)
    form = NameForm(request.POST or None, initial={"name": found.name})
    if form.is_valid():
        with errors_on(form):
            curation.update_theme(actor=actor, theme_id=theme_id, **form.cleaned_data)
            return redirect("theme", theme_id)
    rows = page_of(request, queries.theme_memories(actor=actor, theme=found))
    context = {
        "theme": found,
        "form": form,
        "page": rows,
        "marks": Marks.of(actor, memories=rows),
        "voices": queries.voices(actor=actor, themes=[found])[found.id],
        "joins": queries.joins(actor=actor, theme=found, estimate=True)[:JOINS_SHOWN],
        "others": list(queries.list_themes(actor=actor).exclude(id=theme_id).order_by("name")),
    }
    return render(request, "themes/detail.html", context)


@page
def create(request: HttpRequest, actor: Actor) -> HttpResponse:
    """First the name, and then a choice among the memories that are nearest to it."""
    actor.require_write()
    form = NameForm(request.POST or request.GET or None)
    suggested = queries.suggest_members(actor=actor, **form.cleaned_data) if form.is_valid() else []
    if request.method == "POST" and form.is_valid():
        with errors_on(form):
            memories = chosen(request, "memories", _TICK)
            return redirect("theme", curation.create_theme(actor=actor, memories=memories, **form.cleaned_data).id)
    context = {"form": form, "memories": suggested, "marks": Marks.of(actor, memories=suggested)}
    return render(request, "themes/create.html", context | {"ticked": request.POST.getlist("memories")})


@require_POST
@page
def pin(request: HttpRequest, actor: Actor, theme_id: UUID, pinned: bool) -> HttpResponse:
    curation.update_theme(actor=actor, theme_id=theme_id, pinned=pinned)
    return redirect("theme", theme_id)


@require_POST
@page
def merge(request: HttpRequest, actor: Actor, theme_id: UUID) -> HttpResponse:
    heir = curation.merge_themes(actor=actor, theme_id=theme_id, into=chosen(request, "into", _PICK)[0])
    messages.success(request, "The two themes are one now.")
    return redirect("theme", heir.id)


@require_POST
@page
def split(request: HttpRequest, actor: Actor, theme_id: UUID, by_hand: bool) -> HttpResponse:
    memories = chosen(request, "memories", _TICK) if by_hand else []
    new = curation.split_theme(actor=actor, theme_id=theme_id, memories=memories)
    messages.success(request, "These memories are a theme of their own now.")
    return redirect("theme", new.id)


@require_POST
@page
def move(request: HttpRequest, actor: Actor) -> HttpResponse:
    into, memories = chosen(request, "into", _PICK)[0], chosen(request, "memories", _TICK)
    curation.add_to_theme(actor=actor, theme_id=into, memories=memories)
    messages.success(request, "The memories are in this theme now.")
    return redirect("theme", into)


@require_POST
@page
def release(request: HttpRequest, actor: Actor, theme_id: UUID) -> HttpResponse:
    curation.release_theme(actor=actor, theme_id=theme_id)
    messages.success(request, "Dreaming looks after that theme again.")
    return redirect("themes")


def _show_dreams(request: HttpRequest, actor: Actor, dream: Dream | None) -> HttpResponse:
    context: dict[str, Any] = {"dream": dream, "page": page_of(request, dreams.list_dreams(actor=actor), size=10)}
    if dream:
        reached = (
            len(Stage) if dream.status == DreamStatus.DONE else Stage.values.index(dream.stage or Stage.FORGETTING)
        )
        stages = [(stage, number < reached) for number, stage in enumerate(Stage)]
        context |= {"report": dreams.report_of(dream), "stages": stages}
    return render(request, "themes/dreams.html", context)


@page
def latest_dream(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        return redirect("dream", dreams.request_dream(actor=actor).id)
    return _show_dreams(request, actor, dreams.list_dreams(actor=actor).first())


@page
def dream(request: HttpRequest, actor: Actor, dream_id: UUID) -> HttpResponse:
    return _show_dreams(request, actor, dreams.get_dream(actor=actor, dream_id=dream_id))


@page
def dream_backlog(request: HttpRequest, actor: Actor, dream_id: UUID) -> HttpResponse:
    """What a page polls while a dream runs."""
    return JsonResponse({"pending": dreams.get_dream(actor=actor, dream_id=dream_id).stages_left})
