"""Django's settings. Whatever an operator may change comes from the environment."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
from django.conf import global_settings
from django.http.request import split_domain_port

from accounts.errors import InvalidError
from brain.runtime.home import Home, cache_dir


def _flag(name: str) -> bool:
    return os.environ.get(name, "").lower() in {"1", "true", "yes", "on"}


def _list(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def _number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise InvalidError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def _choice(name: str, *options: str) -> str:
    """The first option is the default."""
    value = os.environ.get(name, "").lower() or options[0]
    if value not in options:
        raise InvalidError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


_home = Home.from_environment()
_root = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the `brain` app, where Django looks anyway.
_in_checkout = (_root / "manage.py").exists()

CACHE_DIR = cache_dir()
MODELS_DIR = CACHE_DIR / "models"
SECRET_KEY = os.environ.get("BRAIN_SECRET_KEY") or _home.secret_key()
DEBUG = _flag("BRAIN_DEBUG")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_list("BRAIN_ALLOWED_HOSTS")]

# The public name, behind a proxy that ends TLS. uvicorn takes the scheme and the client's address from its headers.
if SECURE_SSL_HOST := os.environ.get("BRAIN_HTTPS_HOST", "").strip().lower() or None:
    if not (_domain := split_domain_port(SECURE_SSL_HOST)[0]):
        raise InvalidError(f"BRAIN_HTTPS_HOST must be a name such as brain.example.com, not {SECURE_SSL_HOST!r}.")
    ALLOWED_HOSTS.append(_domain)
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Supervisors and monitors ask the server itself.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "brain",
    "themes",
    "graph",
    "memories",
    "accounts",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "oauth2_provider",
    "rest_framework",
]

MIDDLEWARE = [
    "brain.ops.requests.observing",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "accounts.addresses.workspace_prefix",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "brain.urls"
TIME_ZONE = "UTC"
# Brain speaks only English, and every date and link on a page would look the language up.
USE_I18N = False

# Limits

MAX_MEMORY_CHARACTERS = _number("BRAIN_MAX_MEMORY_CHARACTERS", 32_000)
MAX_QUERY_CHARACTERS = _number("BRAIN_MAX_QUERY_CHARACTERS", 4_000)
MAX_RECALLED_RELATIONS = _number("BRAIN_MAX_RECALLED_RELATIONS", 20)
MAX_BATCH = _number("BRAIN_MAX_BATCH", 500)
MAX_BATCH_CHARACTERS = _number("BRAIN_MAX_BATCH_CHARACTERS", 1_000_000)
MAX_PAGE_SIZE = _number("BRAIN_MAX_PAGE_SIZE", 200)
DATA_UPLOAD_MAX_MEMORY_SIZE = _number("BRAIN_MAX_BODY_BYTES", 20_000_000)
MAX_BODY_VALUES = _number("BRAIN_MAX_BODY_VALUES", 300_000)
MAX_METADATA_BYTES = _number("BRAIN_MAX_METADATA_BYTES", 16_000)
MAX_METADATA_LEVELS = _number("BRAIN_MAX_METADATA_LEVELS", 10)
MAX_IMPORT_BYTES = _number("BRAIN_MAX_IMPORT_BYTES", 500_000_000)
MAX_DOCUMENT_BYTES = _number("BRAIN_MAX_DOCUMENT_BYTES", 2_000_000)
MAX_DOCUMENT_MARKUP = _number("BRAIN_MAX_DOCUMENT_MARKUP", 200_000)
MAX_DOCUMENT_RECORDS = _number("BRAIN_MAX_DOCUMENT_RECORDS", 500)
MAX_JSON_BYTES = _number("BRAIN_MAX_JSON_BYTES", 50_000_000)
MAX_JSON_VALUES = _number("BRAIN_MAX_JSON_VALUES", 3_000_000)
MAX_UNPACKED_BYTES = _number("BRAIN_MAX_UNPACKED_BYTES", 500_000_000)
MAX_ZIP_FILES = _number("BRAIN_MAX_ZIP_FILES", 100_000)
MAX_CONVERSION_SECONDS = _number("BRAIN_MAX_CONVERSION_SECONDS", 30)
MAX_CONVERSION_BYTES = _number("BRAIN_MAX_CONVERSION_BYTES", 1_000_000_000)
MAX_COLUMNS = _number("BRAIN_MAX_COLUMNS", 500)
MAX_FAILED_ROWS = _number("BRAIN_MAX_FAILED_ROWS", 1_000)
MAX_LINE_CHARACTERS = _number("BRAIN_MAX_LINE_CHARACTERS", 1_000_000)
PASSAGE_CHARACTERS = _number("BRAIN_PASSAGE_CHARACTERS", 800)
DATA_UPLOAD_MAX_NUMBER_FILES = _number("BRAIN_MAX_UPLOAD_FILES", 500)
MAX_FOUND_EDGES = _number("BRAIN_MAX_FOUND_EDGES", 8)
MAX_AUTHORED_EDGES = _number("BRAIN_MAX_AUTHORED_EDGES", 100)
MAX_REVIEW_ITEMS = _number("BRAIN_MAX_REVIEW_ITEMS", 200)
STALE_STATUS_DAYS = _number("BRAIN_STALE_STATUS_DAYS", 30)
MAX_MESSAGE_CHARACTERS = _number("BRAIN_MAX_MESSAGE_CHARACTERS", 4_000)
MAX_REQUESTS_PER_MINUTE = _number("BRAIN_MAX_REQUESTS_PER_MINUTE", 12_000)
MAX_SIGN_IN_ATTEMPTS = _number("BRAIN_MAX_SIGN_IN_ATTEMPTS", 10)
MAX_AREAS = _number("BRAIN_MAX_AREAS", 1_000)
MAX_LINKS = _number("BRAIN_MAX_LINKS", 2_000)
MAX_PATHS = _number("BRAIN_MAX_PATHS", 200)
MAX_PATH_CHARACTERS = _number("BRAIN_MAX_PATH_CHARACTERS", 500)
PACK_TOKENS = _number("BRAIN_PACK_TOKENS", 4_000)
MAX_PACK_TOKENS = _number("BRAIN_MAX_PACK_TOKENS", 32_000)
MCP_ANSWER_TOKENS = _number("BRAIN_MCP_ANSWER_TOKENS", 5_000)
MAX_HOPS = _number("BRAIN_MAX_HOPS", 3)
PICTURE_NODES = _number("BRAIN_PICTURE_NODES", 500)
MAX_PICTURE_NODES = _number("BRAIN_MAX_PICTURE_NODES", 2_000)

# Database

_database: dict[str, Any]
if _url := os.environ.get("DATABASE_URL"):
    # PgBouncer in transaction mode would lose a cursor between two fetches.
    _database = dict(dj_database_url.parse(_url, disable_server_side_cursors=True))
else:
    _database = {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": str(_home.socket_dir),
        "PORT": 5432,
        "NAME": "brain",
        "USER": "brain",
    }
_database["CONN_HEALTH_CHECKS"] = True
# A server on another machine may vanish without closing its connections.
_patience = {"connect_timeout": 10, "keepalives_idle": 15, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
_database["OPTIONS"] = _patience | _database.get("OPTIONS", {})
# Only the queries of `accounts.common.prepared` can be prepared, and each is once it is run again.
_database["OPTIONS"].setdefault("prepare_threshold", 1)

# Only the web server sets this flag. The task cluster forks, and its processes would share a pool's sockets.
if _flag("BRAIN_DATABASE_POOL"):
    # Attempts to reconnect come ever further apart, so a short round of them, begun anew, ends an outage sooner.
    _database["OPTIONS"]["pool"] = {"min_size": 2, "max_size": 20, "timeout": 20, "reconnect_timeout": 3}
else:
    _database["CONN_MAX_AGE"] = 60

DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Background work

# `memories` cannot import the packages above it, so it is given their work by name.
PIPELINE_TASK = "brain.pipeline.drain"
READING_CHECKER = "graph.readings.validation.checked"
BORROWERS = ["graph.readings.borrowed_names.prune", "brain.transfer.sources.threads.unquote"]
RESTORER = "brain.transfer.exporters.restore.restore"
RETRACTORS = [
    "graph.evidence.retract",
    "memories.edges.storage.retract",
    "memories.edges.succession.retract",
    "themes.retraction.retract",
    "themes.review.worklist_sync.retract",
]
DREAM_EVERY_HOURS = _number("BRAIN_DREAM_EVERY_HOURS", 6)

_task_timeout = 300
Q_CLUSTER: dict[str, Any] = {
    "name": "brain",
    "orm": "default",
    "workers": _number("BRAIN_WORKERS", 2),
    "timeout": _task_timeout,
    # A task's lease starts when it is prefetched, so it has to outlast the tasks ahead of it as well.
    "queue_limit": 1,
    "retry": 4 * _task_timeout,
    # Attempts are counted on the rows that a task works through, and the sweep tries those again.
    "ack_failures": True,
    "catch_up": False,
    # A recycled worker has to load the models again.
    "recycle": 10_000,
    "log_level": "WARNING",
}

# Language model: without a model's name no text is sent anywhere, whatever key the environment holds.

LLM_MODEL = os.environ.get("BRAIN_LLM_MODEL", "").strip()
LLM_BASE_URL = os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"
LLM_API_KEY = os.environ.get("OPENAI_API_KEY", "").strip()
LLM_ATTEMPTS = _number("BRAIN_LLM_ATTEMPTS", 3)
LLM_TIMEOUT_SECONDS = _number("BRAIN_LLM_TIMEOUT_SECONDS", 60)
# For all attempts together. A last read can take as long again, and the task must outlast both.
LLM_PATIENCE_SECONDS = 0.4 * _task_timeout
LLM_PAUSE_SECONDS = _number("BRAIN_LLM_PAUSE_SECONDS", 60)
LLM_MAX_OUTPUT_TOKENS = _number("BRAIN_LLM_MAX_OUTPUT_TOKENS", 6_000)
LLM_MAX_CHARACTERS = _number("BRAIN_LLM_MAX_CHARACTERS", 4_000)
LLM_KNOWN_ENTITIES = _number("BRAIN_LLM_KNOWN_ENTITIES", 40)

# Embedding server: nothing is sent to it until `brain reembed openai:NAME`. One server's key never goes to another.

_embedding_url = os.environ.get("BRAIN_EMBEDDING_BASE_URL", "").strip()
EMBEDDING_BASE_URL = _embedding_url or LLM_BASE_URL
EMBEDDING_API_KEY = os.environ.get("BRAIN_EMBEDDING_API_KEY", "").strip() or ("" if _embedding_url else LLM_API_KEY)
EMBEDDING_TIMEOUT_SECONDS = _number("BRAIN_EMBEDDING_TIMEOUT_SECONDS", 10)

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["accounts.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["accounts.api.input.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "accounts.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "accounts.api.views.handle_exception",
    "PAGE_SIZE": 50,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Brain",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "EntityType": "graph.models.ENTITY_CHOICES",
        "EdgeType": "memories.models.EdgeType",
        "AuthoredEdgeType": "memories.models.AUTHORED_CHOICES",
        "HintType": "memories.hints.HintType",
        "LinkType": "memories.areas.models.LinkType",
        "KindEnum": "memories.models.Kind",
        "MemoryStatus": "memories.models.Status",
        "ReviewKind": "themes.review.models.ReviewKind",
        "RelationType": "graph.models.RELATION_CHOICES",
    },
}

# OAuth, for /mcp

_oauth_rules = "IMPLICIT_GRANT PASSWORD_GRANT PKCE_METHOD ACCESS_TOKEN_TRANSPORT AUTHZ_RESPONSE_ISS TOKEN_STORAGE"
OAUTH2_PROVIDER = {
    "OAUTH2_VALIDATOR_CLASS": "accounts.oauth.grants.Validator",
    "SCOPES": {"brain": "Use Brain"},
    "ACCESS_TOKEN_GENERATOR": "accounts.oauth.grants.new_secret",
    "CLIENT_SECRET_HASHER": "client_secret",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    # Counted from its last use.
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor", "vscode"],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "DCR_ENABLED": True,
    "DCR_REGISTRATION_PERMISSION_CLASSES": ["oauth2_provider.dcr.AllowAllDCRPermission"],
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_post", "client_secret_basic"],
    "OAUTH2_PROTECTED_RESOURCE_NAME": "Brain",
    **{f"COMPLIANT_BCP_RFC9700_{rule}": True for rule in _oauth_rules.split()},
}
# It warns of redirects over http, which `accounts.oauth.registration` allows only on loopback.
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]
PASSWORD_HASHERS = [*global_settings.PASSWORD_HASHERS, "accounts.oauth.hashers.ClientSecretHasher"]

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_root / "templates"] if _in_checkout else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "accounts.sessions.navigation",
            ],
        },
    },
]

LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL

# Nothing inline, and nothing from another host.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # The API's docs page draws its icons from data: addresses.
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [_root / "static"] if _in_checkout else []
# Files are served from where they lie, so there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

# Without a token there is no /metrics, and requests are not counted.
METRICS_TOKEN = os.environ.get("BRAIN_METRICS_TOKEN", "").strip()

# Logging: with DEBUG off, Django's defaults would mail errors to ADMINS and print none.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "brain.ops.logs.TextFormatter", "discreet": not DEBUG},
        "json": {"()": "brain.ops.logs.JSONFormatter", "discreet": not DEBUG},
    },
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": _choice("BRAIN_LOG_FORMAT", "text", "json")}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "brain": {"level": _choice("BRAIN_LOG_LEVEL", "warning", "info").upper()},
        "django": {"handlers": [], "level": "WARNING"},
        # A refused request is the caller's trouble. At the level `info`, each has a line of Brain's own.
        "django.request": {"level": "ERROR"},
    },
}
