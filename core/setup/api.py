"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.setup.init import TEMPLATE_LANGUAGES, plan_init
from lamina.core.setup.scratch_demo import COURSE, DEVELOPER, scratch_demo, write_example
from lamina.core.setup.seed import plan_seed, project_named
