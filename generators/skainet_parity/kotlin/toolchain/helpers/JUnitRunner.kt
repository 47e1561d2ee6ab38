@file:JvmName("JUnitRunner")

package parity

import java.io.File
import java.io.PrintStream
import org.junit.runner.Description
import org.junit.runner.JUnitCore
import org.junit.runner.Request
import org.junit.runner.manipulation.Filter
import org.junit.runner.notification.Failure
import org.junit.runner.notification.RunListener

/**
 * Runs the classes named in the first file, but for the tests named in the second. It reports in TeamCity's
 * service messages, as kotlin.test does on Wasm.
 */
fun main(files: Array<String>) {
    ProcessHandle.current().parent().ifPresent { it.onExit().thenRun { Runtime.getRuntime().halt(1) } }
    System.setOut(PrintStream(System.out, true, "UTF-8"))
    val (classes, done) = files.map { File(it).readLines().toSet() }
    val notDone = object : Filter() {
        override fun shouldRun(test: Description): Boolean =
            if (test.isTest) "${test.testClass.simpleName}.${test.methodName}" !in done else test.children.any(::shouldRun)

        override fun describe() = "not yet run"
    }
    val request = Request.classes(*classes.map { Class.forName(it) }.toTypedArray()).filterWith(notDone)
    JUnitCore().apply { addListener(Reporter(System.out)) }.run(request)
    Runtime.getRuntime().halt(0) // A port may have left threads running.
}

private class Reporter(private val out: PrintStream) : RunListener() {
    override fun testSuiteStarted(suite: Description) = report("testSuiteStarted", "name" to suite.displayName)

    override fun testStarted(test: Description) = report("testStarted", "name" to test.methodName)

    override fun testFinished(test: Description) = report("testFinished", "name" to test.methodName)

    override fun testFailure(failure: Failure) = report("testFailed", "message" to failure.message, "details" to failure.trace)

    private fun report(event: String, vararg fields: Pair<String, String?>) {
        out.println(fields.joinToString(" ", "##teamcity[$event ", "]") { (name, text) -> "$name='${escape(text.orEmpty())}'" })
    }

    private fun escape(text: String) =
        text.take(7000).replace("|", "||").replace("'", "|'").replace("\n", "|n").replace("\r", "|r")
}
