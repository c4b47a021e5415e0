"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.publish.destination import remembered_destination
from lamina.core.publish.plan import Publication, plan_publication, publish
from lamina.core.publish.push_check import check_push
