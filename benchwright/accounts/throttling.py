"""Limits on guessing passwords. They are kept in the database, so they hold across processes."""

import math
from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from benchwright.errors import TooSoon
from benchwright.models import SignInAttempt, User

WINDOW = timedelta(minutes=15)
# The most failures in a window, by what they have in common. A name alone has a higher limit, so
# that a stranger needs several addresses to lock a person out.
_LIMITS = {("name", "address"): 5, ("name",): 25, ("address",): 100}


def begin_attempt(name: str, address: str) -> None:
    """Record a sign-in attempt, or raise `TooSoon` if there were too many.

    It counts as a failure until `clear_attempts`, so guesses sent in parallel are limited too.
    """
    now = timezone.now()
    SignInAttempt.objects.filter(at__lt=now - WINDOW).delete()
    attempt = SignInAttempt.objects.create(name=_hashed_name(name), address=address[:64], at=now)
    for fields, limit in _LIMITS.items():
        alike = SignInAttempt.objects.filter(**{field: getattr(attempt, field) for field in fields})
        oldest = alike.exclude(pk=attempt.pk).order_by("-pk")[limit - 1 :].first()
        if oldest:
            attempt.delete()
            seconds = int((oldest.at + WINDOW - now).total_seconds()) + 1
            message = _("Too many wrong passwords. Try again in %(minutes)d min.")
            raise TooSoon(message % {"minutes": math.ceil(seconds / 60)}, seconds)


def clear_attempts(name: str, address: str | None = None) -> None:
    """Forget the failed attempts at a name: those from one address, or all of them."""
    attempts = SignInAttempt.objects.filter(name=_hashed_name(name))
    if address is not None:
        attempts = attempts.filter(address=address[:64])
    attempts.delete()


class SignInForm(AuthenticationForm):
    seconds_to_wait = 0

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        user = User.named(name)
        return user.username if user else name

    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username")
        if name is None or not self.cleaned_data.get("password"):
            return self.cleaned_data
        assert self.request
        address = self.request.META.get("REMOTE_ADDR", "")
        try:
            begin_attempt(name, address)
        except TooSoon as refusal:
            self.seconds_to_wait = refusal.seconds
            raise ValidationError(str(refusal)) from None
        cleaned = super().clean()
        clear_attempts(name, address)
        return cleaned


def _hashed_name(name: str) -> str:
    """The name is not stored, as people sometimes type their password into that field."""
    return salted_hmac("sign-in", User.normalize_username(name).casefold()).hexdigest()
