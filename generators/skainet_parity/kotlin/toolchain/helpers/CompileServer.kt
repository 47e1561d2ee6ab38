@file:JvmName("CompileServer")

package parity

import java.io.ByteArrayOutputStream
import java.io.File
import java.io.PrintStream
import java.util.concurrent.Executors
import kotlin.system.exitProcess
import org.jetbrains.kotlin.cli.common.CLICompiler
import org.jetbrains.kotlin.cli.common.messages.MessageRenderer

/**
 * Each input line names a file in the working folder, which holds a compiler's class and its arguments, separated by NUL.
 * The file is overwritten with the compiler's messages, and the answer is its name and that of the exit code.
 */
fun main() {
    System.setProperty("kotlin.environment.keepalive", "true") // Lets compilations run side by side.
    val answers = System.out
    System.setOut(System.err)
    val workers = Executors.newCachedThreadPool()
    answers.println("ready")
    for (name in System.`in`.bufferedReader().lineSequence()) {
        workers.execute {
            try {
                answers.println("$name ${compile(File(name))}")
                answers.flush()
            } catch (failure: Throwable) {
                failure.printStackTrace()
                Runtime.getRuntime().halt(1)
            }
        }
    }
    exitProcess(0) // The input ends when the command does, even if it was killed.
}

private fun compile(request: File): String {
    val words = request.readText().split('\u0000')
    val compiler = Class.forName(words.first()).getConstructor().newInstance() as CLICompiler<*>
    val messages = ByteArrayOutputStream()
    val printer = PrintStream(messages, true, "UTF-8")
    val exitCode = compiler.exec(printer, MessageRenderer.PLAIN_FULL_PATHS, *words.drop(1).toTypedArray())
    request.writeBytes(messages.toByteArray())
    return exitCode.name
}
