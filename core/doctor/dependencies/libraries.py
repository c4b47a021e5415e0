"""Well-known libraries. A rule that says "we use X" is checked only for these: X may be a program or a service."""

from lamina.core.text.words import word_set

BY_MANIFEST = {
    "package.json": word_set(
        "axios lodash underscore ramda moment dayjs date-fns luxon express fastify koa hono react vue svelte preact "
        "jquery redux zustand mobx jotai recoil rxjs immer zod yup joi ajv prisma sequelize typeorm knex mongoose "
        "drizzle-orm tailwindcss styled-components bootstrap jest vitest mocha chai sinon cypress puppeteer webpack "
        "rollup esbuild vite eslint prettier husky winston pino passport jsonwebtoken socket.io formik react-router "
        "react-hook-form framer-motion d3 chart.js commander yargs chalk nodemon supertest i18next storybook swr"
    ),
    "pyproject.toml": word_set(
        "requests httpx aiohttp urllib3 flask django fastapi starlette tornado sqlalchemy alembic peewee pydantic "
        "marshmallow attrs celery numpy pandas polars scipy matplotlib seaborn plotly scikit-learn tensorflow keras "
        "click typer rich textual jinja2 pyyaml beautifulsoup4 lxml scrapy pillow boto3 loguru structlog tenacity "
        "hypothesis uvicorn gunicorn asyncpg pymongo streamlit pendulum tqdm msgspec orjson"
    ),
}
# A framework installs these, so a project may use them without listing them.
BROUGHT_ALONG = {
    "fastapi": "pydantic starlette uvicorn",
    "flask": "jinja2 click",
    "typer": "click rich",
    "textual": "rich",
    "pandas": "numpy",
    "sqlmodel": "sqlalchemy pydantic",
    "next": "webpack react",
    "nuxt": "vue vite",
    "astro": "vite zod",
    "react-scripts": "jest webpack eslint",
    "vite": "rollup esbuild",
    "@nestjs/platform-express": "express",
}
