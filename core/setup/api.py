"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.setup.demo import NAME, write_demo
from lamina.core.setup.demo_sessions import write_demo_sessions
from lamina.core.setup.init import TEMPLATE_LANGUAGES, plan_init
from lamina.core.setup.seed import plan_seed, project_named
