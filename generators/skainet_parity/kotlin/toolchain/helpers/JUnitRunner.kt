@file:JvmName("JUnitRunner")

package parity

import java.io.File
import java.io.FileDescriptor
import java.io.FileOutputStream
import java.io.InputStream
import java.io.PrintStream
import java.net.URLClassLoader
import org.junit.runner.Description
import org.junit.runner.JUnitCore
import org.junit.runner.Request
import org.junit.runner.manipulation.Filter
import org.junit.runner.notification.Failure
import org.junit.runner.notification.RunListener

private val out = PrintStream(FileOutputStream(FileDescriptor.out).buffered(1 shl 16), true, "UTF-8")

/**
 * Runs the tests that a file names, and reports in TeamCity's service messages, as kotlin.test does on Wasm.
 * Without a file it stays, and takes one run from each line of its input.
 */
fun main(arguments: Array<String>) {
    ProcessHandle.current().parent().ifPresent { it.onExit().thenRun { Runtime.getRuntime().halt(1) } }
    if (arguments.isEmpty()) serve() else run(File(arguments.single()), ClassLoader.getSystemClassLoader())
    Runtime.getRuntime().halt(0) // A port may have left threads running.
}

/** A line is the file and the jars, separated by NUL. Each run loads the jars anew, so no static state survives. */
private fun serve() {
    val requests = System.`in`.bufferedReader()
    System.setIn(InputStream.nullInputStream())
    for (line in requests.lineSequence()) {
        val files = line.split('\u0000').map(::File)
        val threads = Thread.getAllStackTraces().keys
        URLClassLoader(files.drop(1).map { it.toURI().toURL() }.toTypedArray()).use { run(files.first(), it) }
        if (!threads.containsAll(Thread.getAllStackTraces().keys)) return // The next run gets a clean process.
        report("runFinished", "name" to "")
    }
}

private fun run(list: File, loader: ClassLoader) {
    System.setOut(out)
    Thread.currentThread().contextClassLoader = loader
    val chosen = list.readLines().toSet()
    val isChosen = object : Filter() {
        override fun shouldRun(test: Description): Boolean =
            if (test.isTest) "${test.className}.${test.methodName}" in chosen else test.children.any(::shouldRun)

        override fun describe() = "the chosen tests"
    }
    val classes = chosen.map { it.substringBeforeLast('.') }.distinct().map(loader::loadClass)
    JUnitCore().apply { addListener(Reporter) }.run(Request.classes(*classes.toTypedArray()).filterWith(isChosen))
}

private object Reporter : RunListener() {
    private var start = 0L

    override fun testSuiteStarted(suite: Description) = report("testSuiteStarted", "name" to suite.displayName)

    override fun testStarted(test: Description) {
        report("testStarted", "name" to test.methodName)
        start = System.nanoTime()
    }

    override fun testFinished(test: Description) =
        report("testFinished", "name" to test.methodName, "duration" to "${(System.nanoTime() - start) / 1e6}")

    override fun testFailure(failure: Failure) = report("testFailed", "message" to failure.message, "details" to failure.trace)
}

private fun report(event: String, vararg fields: Pair<String, String?>) {
    out.println(fields.joinToString(" ", "##teamcity[$event ", "]") { (name, text) -> "$name='${escape(text.orEmpty())}'" })
}

private fun escape(text: String) =
    text.take(7000).replace("|", "||").replace("'", "|'").replace("\n", "|n").replace("\r", "|r")
