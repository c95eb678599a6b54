"""The least discord.py program that answers a mention, with all bots in one process.

Usage: baseline.py API_URL GATEWAY_URL MODEL_URL TOKEN...
It has no gate, no history and no store, and the library's message cache is off.
"""

import asyncio
import json
import sys

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route


async def complete(model: aiohttp.ClientSession, text: str) -> str:
    messages = [{"role": "user", "content": text}]
    request = {"model": "mock", "messages": messages, "stream": True}
    async with model.post("chat/completions", json=request) as response:
        lines = [line async for line in response.content if line.startswith(b"data: {")]
    deltas = (json.loads(line[6:])["choices"][0]["delta"] for line in lines)
    return "".join(delta.get("content", "") for delta in deltas)


async def serve(model: aiohttp.ClientSession, token: str) -> None:
    intents = discord.Intents.default()
    intents.message_content = True
    client = discord.Client(intents=intents, max_messages=None)

    @client.event
    async def on_message(message: discord.Message) -> None:
        if client.user in message.mentions:
            await message.reply(await complete(model, message.content))

    await client.start(token)


async def main(api_url: str, gateway_url: str, model_url: str, *tokens: str) -> None:
    Route.BASE = f"{api_url}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    async with aiohttp.ClientSession(f"{model_url}/") as model:
        await asyncio.gather(*(serve(model, token) for token in tokens))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
