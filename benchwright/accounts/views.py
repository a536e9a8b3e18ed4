from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from benchwright.access import require_admin
from benchwright.accounts import actions
from benchwright.accounts.throttling import SignInForm, begin_attempt, clear_attempts
from benchwright.models import Project, Role, User
from benchwright.ui.pages import actor_of, ask_to_confirm, paginate, posted, refusals_on


class UserForm(forms.Form):
    name = forms.CharField(
        label=_("User name"), help_text=_("A known name gains the role and gets a new link.")
    )
    project = forms.ModelChoiceField(Project.objects.all(), label=_("Project"), required=False)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    admin = forms.BooleanField(label=_("Administrator"), required=False)


class SignIn(LoginView):
    template_name = "benchwright/login.html"
    form_class = SignInForm

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.seconds_to_wait:
            response.status_code = 429
            response["Retry-After"] = form.seconds_to_wait
        return response


@login_not_required
@never_cache
def password_link(request: HttpRequest, secret: str) -> HttpResponse:
    user = actions.user_of_password_link(secret)
    form = SetPasswordForm(user, **posted(request))
    if form.is_valid():
        login(request, actions.use_password_link(secret, form.cleaned_data["new_password1"]))
        return redirect("projects")
    return render(request, "benchwright/password_link.html", {"form": form, "account": user})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    user = actor.person
    token = ""
    form: PasswordChangeForm = PasswordChangeForm(user)
    if "new_token" in request.POST:
        token = actions.create_token(actor, user)
    elif request.method == "POST":
        address = request.META.get("REMOTE_ADDR", "")
        begin_attempt(user.username, address)
        form = PasswordChangeForm(user, request.POST)
        if form.is_valid():
            actions.set_password(actor, user, form.cleaned_data["new_password1"])
            update_session_auth_hash(request, user)
            messages.success(request, _("Your password is changed."))
            return redirect("account")
        if "old_password" not in form.errors:
            clear_attempts(user.username, address)
    context = {"form": form, "token": token, "tokens": user.tokens.order_by("pk")}
    return render(request, "benchwright/account.html", context)


def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Revoke"),
            subject=_("API token #%(id)d") % {"id": id},
            consequence=_("Scripts that use this token stop working."),
            back=reverse("account"),
        )
    actions.revoke_token(actor_of(request), id)
    messages.success(request, _("The token no longer works."))
    return redirect("account")


@never_cache
def users(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    form = UserForm(**posted(request))
    credentials = None
    link = ""
    if form.is_valid():
        with refusals_on(form):
            credentials = actions.add_user(actor, **form.cleaned_data)
            link = credentials.password_link(request)
            form = UserForm()
    rows = User.objects.order_by("username").prefetch_related("memberships__project")
    context = {
        "form": form,
        "page": paginate(request, rows),
        "credentials": credentials,
        "password_link": link,
    }
    return render(request, "benchwright/users.html", context)


def disable(request: HttpRequest, account: int) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    user = get_object_or_404(User, pk=account, is_active=True)
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Disable"),
            subject=user.username,
            consequence=_(
                "They are signed out, and lose their password, their API tokens and any "
                "administrator's rights. Their work stays."
            ),
            back=reverse("users"),
        )
    actions.disable_user(actor, user)
    messages.success(request, _("The account is disabled. Adding it again gives a new link."))
    return redirect("users")


@never_cache
def reset(request: HttpRequest, account: int) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    user = get_object_or_404(User, pk=account, is_active=True)
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Reset the password"),
            subject=user.username,
            consequence=_(
                "They are signed out, and lose their password and their API tokens. You get a "
                "link with which they choose a new password."
            ),
            back=reverse("users"),
        )
    url = actions.public_url(request, actions.reset_user(actor, user))
    return render(request, "benchwright/reset.html", {"name": user.username, "password_link": url})
