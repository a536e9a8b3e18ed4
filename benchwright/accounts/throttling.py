"""Limits on guessing passwords. They are kept in the database, so they hold across processes."""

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
# A stranger can so lock a person out only from several addresses.
_LIMITS = {("name", "address"): 5, ("name",): 25, ("address",): 100}


def begin_attempt(name: str, address: str) -> None:
    """It counts as a failure until `forgive`, so that guesses sent at once gain nothing."""
    now = timezone.now()
    SignInAttempt.objects.filter(at__lt=now - WINDOW).delete()
    own = SignInAttempt.objects.create(name=_key(name), address=address[:64], at=now)
    for fields, limit in _LIMITS.items():
        alike = SignInAttempt.objects.filter(**{field: getattr(own, field) for field in fields})
        if oldest := alike.exclude(pk=own.pk).order_by("-pk")[limit - 1 :].first():
            own.delete()
            seconds = int((oldest.at + WINDOW - now).total_seconds()) + 1
            message = _("Too many wrong passwords. Try again in %(minutes)d min.")
            raise TooSoon(message % {"minutes": -(-seconds // 60)}, seconds)


def forgive(name: str, address: str | None = None) -> None:
    """With an address, what others have guessed at the name still counts."""
    attempts = SignInAttempt.objects.filter(name=_key(name))
    (attempts if address is None else attempts.filter(address=address[:64])).delete()


class SignInForm(AuthenticationForm):
    seconds_to_wait = 0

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
        forgive(name, address)
        return cleaned


def _key(name: str) -> str:
    """Not the name itself: people type their password there."""
    return salted_hmac("sign-in", User.normalize_username(name)).hexdigest()
