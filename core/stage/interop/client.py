"""A discord.py bot that prints what it sees, one JSON object a line.

Usage: client.py API_URL GATEWAY_URL TOKEN
Only the library's two base URLs are changed.
"""

import json
import logging
import sys
from collections.abc import Awaitable

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route


def report(event: str, **fields: object) -> None:
    print(json.dumps({"event": event, **fields}), flush=True)


class Reporter(discord.Client):
    async def on_ready(self) -> None:
        server = self.guilds[0]
        rights = {it.name: it.permissions_for(server.me) for it in server.channels}
        report(
            "ready",
            user=server.me.name,
            role=server.self_role and server.self_role.id,
            visible=sorted(name for name, may in rights.items() if may.view_channel),
            writable=sorted(name for name, may in rights.items() if may.send_messages),
        )

    async def on_resumed(self) -> None:
        report("resumed")

    async def on_message(self, message: discord.Message) -> None:
        if message.author == self.user:
            return
        replied = message.reference and message.reference.resolved
        report(
            "message",
            text=message.content,
            author=message.author.display_name,
            channel=str(message.channel),
            server=message.guild and message.guild.name,
            webhook=message.webhook_id,
            mentions=[user.name for user in message.mentions],
            files=[file.filename for file in message.attachments],
            embeds=[embed.title for embed in message.embeds],
            forwards=[snapshot.content for snapshot in message.message_snapshots],
            replies_to=getattr(replied, "content", None),
        )
        if message.content == "!reply":
            reply = await message.reply("draft")
            report("replied", text=(await reply.edit(content="final")).content)
        elif message.content == "!tour":
            await tour(message)

    async def on_message_edit(self, old: discord.Message, new: discord.Message) -> None:
        if new.author != self.user and old.content != new.content:
            report("edited", before=old.content, after=new.content)

    async def on_message_delete(self, message: discord.Message) -> None:
        if message.author != self.user:
            report("deleted", text=message.content)

    async def on_error(self, event: str, /, *_: object, **__: object) -> None:
        report("error", during=event, error=repr(sys.exc_info()[1]))


async def tour(message: discord.Message) -> None:
    """Uses the remaining routes, then provokes some refusals."""
    assert message.guild is not None
    await message.channel.typing()
    await message.add_reaction("👀")
    await message.add_reaction("✅")
    await message.remove_reaction("👀", message.guild.me)
    await message.author.send("psst")
    thread = await message.create_thread(name="Tour")
    await message.guild.fetch_channel(thread.id)
    await thread.send("kept")
    dropped = await thread.send("dropped")
    await dropped.delete()
    report(
        "toured",
        history=[earlier.content async for earlier in thread.history()],
        reactions=[str(it.emoji) for it in (await message.fetch()).reactions],
        refusals=[
            await refusal(message.create_thread(name="Again")),
            await refusal(thread.send("a" * 2001)),
            await refusal(thread.send("")),
            await refusal(message.edit(content="mine")),
            await refusal(dropped.delete()),
        ],
    )


async def refusal(request: Awaitable[object]) -> tuple[int, int] | None:
    try:
        await request
    except discord.HTTPException as error:
        return error.status, error.code
    return None


def main(api_url: str, gateway_url: str, token: str) -> None:
    Route.BASE = f"{api_url}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    intents = discord.Intents.default()
    intents.message_content = True
    try:
        Reporter(intents=intents).run(token, log_level=logging.ERROR)
    except (discord.LoginFailure, discord.PrivilegedIntentsRequired) as error:
        report("refused", error=type(error).__name__)


if __name__ == "__main__":
    main(*sys.argv[1:])
