from django.conf import settings


def broker_trouble() -> str:
    """Why Redis cannot be reached, if it is used and cannot."""
    if not settings.BROKER_URL:
        return ""
    import redis

    try:
        with redis.Redis.from_url(
            settings.BROKER_URL, socket_connect_timeout=3, socket_timeout=3
        ) as broker:
            broker.ping()
    except (redis.RedisError, ValueError) as error:
        return str(error)
    return ""
